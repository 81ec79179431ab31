//! The sample API's trucks, which refuse work that comes out of order, and do not drive over the weight limit.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError},
};

use serde_json::{Value, json};

const LIMIT_KG: u64 = 10_000;
const TRUCKS_KEPT: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Prepared,
    Loaded,
    Weighed,
    Arrived,
    Unloaded,
}

pub enum Work {
    Load { weight_kg: u32 },
    Weigh,
    Drive { destination: String },
    Unload,
}

/// Each has the truck's id.
#[derive(Debug, thiserror::Error)]
pub enum TruckError {
    #[error("There is no truck {0}. Prepare one first.")]
    Unknown(u64),
    #[error("Truck {0} has finished its trip. Prepare another.")]
    Finished(u64),
    #[error("Truck {0} has arrived, and can only be unloaded.")]
    Arrived(u64),
    #[error("Truck {0} is empty. Load it first.")]
    Empty(u64),
    #[error("Truck {0} is still at the depot. Drive it first.")]
    AtDepot(u64),
    #[error("Truck {0} has not been weighed since it was loaded. Weigh it first.")]
    Unweighed(u64),
    #[error("Truck {id} carries {weight} kg, over the limit of {LIMIT_KG} kg. Spread the cargo over more trucks.")]
    Overweight { id: u64, weight: u64 },
}

struct Truck {
    stage: Stage,
    weight_kg: u64,
    place: String,
}

#[derive(Clone, Default)]
pub struct Trucks(Arc<Mutex<BTreeMap<u64, Truck>>>);

impl Trucks {
    pub fn prepare(&self) -> Value {
        let mut trucks = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let id = trucks.last_key_value().map_or(1, |(last, _)| last + 1);
        if trucks.len() == TRUCKS_KEPT {
            trucks.pop_first();
        }
        trucks.insert(id, Truck { stage: Stage::Prepared, weight_kg: 0, place: String::new() });
        json!({"truck_id": id, "limit_kg": LIMIT_KG})
    }

    pub fn work(&self, id: u64, work: Work) -> Result<Value, TruckError> {
        let mut trucks = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        trucks.get_mut(&id).ok_or(TruckError::Unknown(id))?.work(id, work)
    }
}

impl Truck {
    fn work(&mut self, id: u64, work: Work) -> Result<Value, TruckError> {
        let weight = self.weight_kg;
        match (self.stage, work) {
            (Stage::Unloaded, _) => Err(TruckError::Finished(id)),
            (Stage::Arrived, Work::Unload) => {
                self.stage = Stage::Unloaded;
                Ok(json!({"truck_id": id, "receipt": format!("Delivered {weight} kg to {}.", self.place)}))
            }
            (Stage::Arrived, _) => Err(TruckError::Arrived(id)),
            (_, Work::Load { weight_kg }) => {
                (self.stage, self.weight_kg) = (Stage::Loaded, weight.saturating_add(weight_kg.into()));
                Ok(json!({"truck_id": id}))
            }
            (Stage::Prepared, _) => Err(TruckError::Empty(id)),
            (_, Work::Weigh) => {
                self.stage = Stage::Weighed;
                Ok(json!({"truck_id": id, "weight_kg": weight, "within_limit": weight <= LIMIT_KG}))
            }
            (_, Work::Unload) => Err(TruckError::AtDepot(id)),
            (Stage::Loaded, Work::Drive { .. }) => Err(TruckError::Unweighed(id)),
            (Stage::Weighed, Work::Drive { .. }) if weight > LIMIT_KG => Err(TruckError::Overweight { id, weight }),
            (Stage::Weighed, Work::Drive { destination }) => {
                (self.stage, self.place) = (Stage::Arrived, destination);
                Ok(json!({"truck_id": id, "arrived_at": self.place}))
            }
        }
    }
}
