//! Values as Temporal carries them.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use planwire_language::json::read_stored;
use serde::{Serialize, de::DeserializeOwned};
use temporalio_common::data_converters::{PayloadConversionError, SerializationContext};
use temporalio_common::data_converters::{TemporalDeserializable, TemporalSerializable};
use temporalio_common::protos::temporal::api::common::v1::Payload;

pub const ENCODING: &str = "encoding";
pub const PLAIN: &str = "json/plain";
pub const PACKED: &str = "planwire/json-gzip";

/// The SDK's own reader stops at a depth that a run's values may pass.
pub struct Json<T>(pub T);

/// Compressed whatever its size, and so never put among the objects. It is read once the codec has unpacked it.
pub struct Packed<T>(pub T);

pub fn pack(json: &[u8]) -> Result<Payload, PayloadConversionError> {
    let mut packing = GzEncoder::new(Vec::new(), Compression::fast());
    packing.write_all(json).and_then(|()| packing.finish()).map(|packed| payload(PACKED, packed)).map_err(unconverted)
}

pub fn payload(encoding: &str, data: Vec<u8>) -> Payload {
    Payload { metadata: [(ENCODING.to_owned(), encoding.into())].into(), data, ..Payload::default() }
}

pub fn unconverted(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> PayloadConversionError {
    PayloadConversionError::EncodingError(cause.into())
}

impl<T: Serialize> TemporalSerializable for Json<T> {
    fn to_payload(&self, _: &SerializationContext<'_>) -> Result<Payload, PayloadConversionError> {
        serde_json::to_vec(&self.0).map(|data| payload(PLAIN, data)).map_err(unconverted)
    }
}

impl<T: DeserializeOwned> TemporalDeserializable for Json<T> {
    fn from_payload(_: &SerializationContext<'_>, payload: Payload) -> Result<Self, PayloadConversionError> {
        read_stored(str::from_utf8(&payload.data).map_err(unconverted)?).map(Self).map_err(unconverted)
    }
}

impl<T: Serialize> TemporalSerializable for Packed<T> {
    fn to_payload(&self, _: &SerializationContext<'_>) -> Result<Payload, PayloadConversionError> {
        pack(&serde_json::to_vec(&self.0).map_err(unconverted)?)
    }
}

impl<T: DeserializeOwned> TemporalDeserializable for Packed<T> {
    fn from_payload(context: &SerializationContext<'_>, payload: Payload) -> Result<Self, PayloadConversionError> {
        Json::from_payload(context, payload).map(|Json(value)| Self(value))
    }
}
