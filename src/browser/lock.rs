//! Keeps a workflow from running in two tabs at once. The browser frees a lock when its tab closes.

use futures::{
    channel::oneshot,
    future::{Either, select},
};
use js_sys::{Object, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = ["navigator", "locks"], js_name = request)]
    fn request_lock(name: &str, options: &Object, on_answer: &JsValue) -> Result<js_sys::Promise, JsValue>;
}

/// Held until dropped.
pub struct Lock {
    _release: oneshot::Sender<()>,
}

/// `None` while another tab runs this workflow. A page that is denied locks, as on plain http, runs without one.
pub async fn lock_workflow(workflow_id: &str) -> Option<Lock> {
    let ((answer, answered), (release, released)) = (oneshot::channel(), oneshot::channel());
    let on_answer = Closure::once_into_js(move |lock: JsValue| {
        _ = answer.send(!lock.is_null());
        future_to_promise(async move {
            _ = released.await;
            Ok(JsValue::UNDEFINED)
        })
    });
    let options = Object::new();
    _ = Reflect::set(&options, &"ifAvailable".into(), &true.into());
    let lock = Lock { _release: release };
    let Ok(request) = request_lock(&format!("planwire.run.{workflow_id}"), &options, &on_answer) else {
        return Some(lock);
    };
    match select(answered, JsFuture::from(request)).await {
        Either::Left((Ok(false), _)) => None,
        _ => Some(lock),
    }
}
