//! Objects in S3, or in a folder that all machines have mounted.

use std::fs;

use futures::{StreamExt, TryStreamExt};
use object_store::{Error, ListResult, ObjectStore, ObjectStoreExt, aws::AmazonS3Builder, local::LocalFileSystem};
use object_store::{path::Path, prefix::PrefixStore};
use planwire_server::objects::{ObjectError, Objects, Outcome};
use url::Url;

pub struct Bucket {
    store: Box<dyn ObjectStore>,
    place: String,
}

impl Bucket {
    /// `place` is `s3://BUCKET/PREFIX`, with the rest in the `AWS_` variables, or a folder.
    pub fn open(place: &str) -> Result<Self, ObjectError> {
        let unusable = |cause: &dyn std::fmt::Display| ObjectError(format!("Cannot use {place}: {cause}."));
        let store: Box<dyn ObjectStore> = if place.contains("://") {
            let url = Url::parse(place).ok().filter(|url| url.scheme() == "s3");
            let url = url.ok_or_else(|| unusable(&"it should be a folder, or look like s3://BUCKET/PREFIX"))?;
            crate::tls::choose_cryptography();
            let bucket = AmazonS3Builder::from_env().with_url(place).build().map_err(|error| unusable(&error))?;
            Box::new(PrefixStore::new(bucket, Path::from_url_path(url.path()).map_err(|error| unusable(&error))?))
        } else {
            fs::create_dir_all(place).map_err(|error| unusable(&error))?;
            let folder = LocalFileSystem::new_with_prefix(place).map_err(|error| unusable(&error))?;
            Box::new(folder.with_fsync(true).with_automatic_cleanup(true))
        };
        Ok(Self { store, place: place.trim_end_matches('/').to_owned() })
    }

    fn told<'a, T>(
        &'a self,
        verb: &'a str,
        work: impl Future<Output = Result<T, Error>> + Send + 'a,
    ) -> Outcome<'a, T> {
        Box::pin(
            async move { work.await.map_err(|error| ObjectError(format!("Cannot {verb} {}: {error}.", self.place))) },
        )
    }

    async fn list(&self, folder: &str) -> Result<ListResult, Error> {
        self.store.list_with_delimiter(Some(&Path::parse(folder)?)).await
    }
}

fn last_parts<'a>(paths: impl Iterator<Item = &'a Path>) -> Vec<String> {
    paths.filter_map(|path| path.filename().map(str::to_owned)).collect()
}

impl Objects for Bucket {
    fn put<'a>(&'a self, folder: &'a str, name: &'a str, bytes: Vec<u8>) -> Outcome<'a, ()> {
        self.told("write to", async move {
            self.store.put(&Path::parse(format!("{folder}/{name}"))?, bytes.into()).await.map(drop)
        })
    }

    fn get<'a>(&'a self, folder: &'a str, name: &'a str) -> Outcome<'a, Option<Vec<u8>>> {
        self.told("read", async move {
            match self.store.get(&Path::parse(format!("{folder}/{name}"))?).await {
                Err(Error::NotFound { .. }) => Ok(None),
                found => Ok(Some(found?.bytes().await?.into())),
            }
        })
    }

    fn names<'a>(&'a self, folder: &'a str) -> Outcome<'a, Vec<String>> {
        self.told("read", async { Ok(last_parts(self.list(folder).await?.objects.iter().map(|it| &it.location))) })
    }

    fn folders<'a>(&'a self, parent: &'a str) -> Outcome<'a, Vec<String>> {
        self.told("read", async { Ok(last_parts(self.list(parent).await?.common_prefixes.iter())) })
    }

    fn remove<'a>(&'a self, folder: &'a str) -> Outcome<'a, ()> {
        self.told("remove from", async move {
            let within = self.store.list(Some(&Path::parse(folder)?)).map_ok(|object| object.location);
            self.store.delete_stream(within.boxed()).try_for_each(async |_| Ok(())).await
        })
    }

    fn place(&self, folder: &str) -> String {
        format!("{}/{folder}", self.place)
    }
}
