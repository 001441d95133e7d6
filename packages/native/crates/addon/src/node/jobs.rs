//! Runs jobs on the addon's own threads, which every JavaScript thread of the process shares.

use super::values::to_js_error;
use napi::bindgen_prelude::{Env, Object, ToNapiValue};
use rayon_core::{ThreadPool, ThreadPoolBuilder};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};
use varve_kernels::catch_panic;

/// Whether a JavaScript environment still owns the buffers that its jobs borrow.
///
/// A job holds the read lock while it runs. A worker that is terminated frees its buffers whatever refers to them,
/// so its clean-up first takes the write lock, which waits for running jobs and turns the queued ones away.
type Alive = Arc<RwLock<bool>>;

fn alive(env: &Env) -> napi::Result<Alive> {
    if let Some(alive) = env.get_instance_data::<Alive>()? {
        return Ok(alive.clone());
    }
    let alive = Arc::new(RwLock::new(true));
    env.add_env_cleanup_hook(alive.clone(), |alive| *alive.write().unwrap_or_else(PoisonError::into_inner) = false)?;
    env.set_instance_data(alive.clone(), (), |_| {})?;
    Ok(alive)
}

fn pool() -> napi::Result<&'static ThreadPool> {
    static POOL: OnceLock<Result<ThreadPool, String>> = OnceLock::new();
    // Without a handler, a panic outside a kernel would abort the process.
    let build = || ThreadPoolBuilder::new().thread_name(|index| format!("varve-{index}")).panic_handler(drop).build();
    let pool = POOL.get_or_init(|| build().map_err(|error| format!("The addon cannot start its threads: {error}.")));
    pool.as_ref().map_err(napi::Error::from_reason)
}

pub fn thread_count() -> napi::Result<usize> {
    Ok(pool()?.current_num_threads())
}

/// Returns a promise of `work`'s result. It keeps the event loop alive only until it settles.
pub fn spawn<Request: Send + 'static, Output: ToNapiValue + Send + 'static>(
    env: &Env,
    request: Request,
    work: fn(&Request) -> varve_kernels::Result<Output>,
) -> napi::Result<Object<'_>> {
    let (alive, pool) = (alive(env)?, pool()?);
    let (deferred, promise) = env.create_deferred()?;
    pool.spawn(move || {
        let alive = alive.read().unwrap_or_else(PoisonError::into_inner);
        if *alive {
            let result = catch_panic(|| work(&request));
            deferred.resolve(move |env| {
                // Its references are cheapest to release here, on their own thread.
                drop(request);
                result.map_err(|error| to_js_error(&env, &error))
            });
        }
    });
    Ok(promise)
}
