//! The user's files: reading one that was chosen or dropped, and downloading one.

use std::time::Duration;

use leptos::prelude::set_timeout;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, BlobPropertyBag, File, FileList, HtmlAnchorElement, Url};

pub fn files_of(list: Option<FileList>) -> Vec<File> {
    list.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).collect()
}

/// Takes the files out of a file input, or choosing the same file again would count as no change.
pub fn take_chosen_files(change: &web_sys::Event) -> Vec<File> {
    let input: web_sys::HtmlInputElement = leptos::prelude::event_target(change);
    let files = files_of(input.files());
    input.set_value("");
    files
}

/// Stops one byte past the limit, which is enough for the file to be refused.
pub async fn read_file(file: &File, limit: usize) -> Result<Vec<u8>, JsValue> {
    let start = file.slice_with_f64_and_f64(0.0, (limit + 1) as f64)?;
    Ok(js_sys::Uint8Array::new(&JsFuture::from(start.array_buffer()).await?).to_vec())
}

pub fn download_bytes(name: &str, content_type: &str, bytes: &[u8]) {
    let options = BlobPropertyBag::new();
    options.set_type(content_type);
    let parts = js_sys::Array::of1(&js_sys::Uint8Array::from(bytes));
    let blob = Blob::new_with_u8_array_sequence_and_options(&parts, &options);
    let Ok(url) = blob.and_then(|blob| Url::create_object_url_with_blob(&blob)) else { return };
    let Ok(anchor) = leptos::prelude::document().create_element("a") else { return };
    let anchor: HtmlAnchorElement = anchor.unchecked_into();
    anchor.set_href(&url);
    anchor.set_download(name);
    anchor.click();
    // The browser reads the blob some time after the click.
    set_timeout(move || _ = Url::revoke_object_url(&url), Duration::from_secs(60));
}

/// `title` as part of a file's name, or `fallback` if nothing of it is fit for one.
pub fn file_stem(title: &str, fallback: &str) -> String {
    let words: Vec<&str> = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem: String = words.join("-").to_lowercase().chars().take(60).collect();
    if stem.is_empty() { fallback } else { stem.trim_end_matches('-') }.to_owned()
}
