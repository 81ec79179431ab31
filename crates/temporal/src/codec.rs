//! Keeps large values out of Temporal's histories, which then hold their place among the objects.

use std::{io::Read, sync::Arc};

use flate2::read::GzDecoder;
use futures::future::{BoxFuture, try_join_all};
use jiff::{Timestamp, tz::TimeZone};
use planwire_server::objects::{Objects, VALUES};
use ring::digest::{SHA256, digest};
use temporalio_common::data_converters::{DataConverter, DefaultFailureConverter, PayloadCodec, PayloadConverter};
use temporalio_common::data_converters::{PayloadConversionError, SerializationContextData};
use temporalio_common::protos::temporal::api::common::v1::Payload;

use crate::payload::{ENCODING, PACKED, PLAIN, pack, payload, unconverted};

/// With this, the longest execution stays under Temporal's 50 MB, and its largest batch of commands under 4 MB.
pub const LARGEST_IN_HISTORY: usize = 16 << 10;
/// A larger one would hardly shrink to fit.
const LARGEST_TO_PACK: usize = 256 << 10;
const LARGEST_UNPACKED: u64 = 64 << 20;
const PLACED: &str = "planwire/json-object";

type Converted<T> = Result<T, PayloadConversionError>;

struct Codec(Arc<dyn Objects>);

pub fn converter(objects: Arc<dyn Objects>) -> DataConverter {
    DataConverter::new(PayloadConverter::default(), DefaultFailureConverter::default(), Codec(objects))
}

fn is(payload: &Payload, encoding: &str) -> bool {
    payload.metadata.get(ENCODING).is_some_and(|own| own == encoding.as_bytes())
}

async fn shrink(objects: Arc<dyn Objects>, whole: Payload) -> Converted<Payload> {
    if whole.data.len() <= LARGEST_IN_HISTORY || !is(&whole, PLAIN) {
        return Ok(whole);
    }
    if whole.data.len() <= LARGEST_TO_PACK {
        let packed = pack(&whole.data)?;
        if packed.data.len() <= LARGEST_IN_HISTORY {
            return Ok(packed);
        }
    }
    let folder = format!("{VALUES}/{}", TimeZone::UTC.to_datetime(Timestamp::now()).date());
    let name = hex::encode(digest(&SHA256, &whole.data));
    objects.put(&folder, &name, whole.data).await.map_err(unconverted)?;
    Ok(payload(PLACED, format!("{folder}/{name}").into()))
}

async fn restore(objects: Arc<dyn Objects>, shrunk: Payload) -> Converted<Payload> {
    if is(&shrunk, PACKED) {
        let mut whole = Vec::new();
        GzDecoder::new(&shrunk.data[..]).take(LARGEST_UNPACKED).read_to_end(&mut whole).map_err(unconverted)?;
        return Ok(payload(PLAIN, whole));
    }
    if !is(&shrunk, PLACED) {
        return Ok(shrunk);
    }
    let place = str::from_utf8(&shrunk.data).map_err(unconverted)?;
    let (folder, name) = place.rsplit_once('/').unwrap_or_default();
    let found = objects.get(folder, name).await.map_err(unconverted)?;
    let whole = found.filter(|whole| hex::encode(digest(&SHA256, whole)) == name);
    let absent =
        || unconverted(format!("{place} is missing or damaged. Do all servers and workers have the same --objects?"));
    Ok(payload(PLAIN, whole.ok_or_else(absent)?))
}

impl PayloadCodec for Codec {
    fn encode(
        &self,
        _: &SerializationContextData,
        payloads: Vec<Payload>,
    ) -> BoxFuture<'static, Converted<Vec<Payload>>> {
        Box::pin(try_join_all(payloads.into_iter().map(|whole| shrink(self.0.clone(), whole))))
    }

    fn decode(
        &self,
        _: &SerializationContextData,
        payloads: Vec<Payload>,
    ) -> BoxFuture<'static, Converted<Vec<Payload>>> {
        Box::pin(try_join_all(payloads.into_iter().map(|shrunk| restore(self.0.clone(), shrunk))))
    }
}
