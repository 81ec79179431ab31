//! Where the app's files come from: a folder, or the copy inside a packaged program.

use std::path::PathBuf;

use axum::Router;
use tower_http::services::ServeDir;

/// Why the app is not served, and how to get it.
#[derive(Debug, thiserror::Error)]
pub enum NoApp {
    #[error(
        "The app is not in {0}, so only the sample API is served. \
         Run `./dev build` in a checkout of Planwire, and pass its dist folder with --dist."
    )]
    NotIn(PathBuf),
    #[cfg(not(feature = "app"))]
    #[error(
        "This planwire was built without the app, so only the sample API is served. \
         For one with the app inside, run `./dev install` in a clone of Planwire. \
         Or pass --dist with the unpacked planwire-site.tar.gz, or with the dist folder that `./dev build` leaves."
    )]
    NotBuiltIn,
}

pub fn router(dist: Option<PathBuf>) -> Result<Router, NoApp> {
    match dist {
        Some(folder) if folder.join("index.html").is_file() => Ok(from_folder(folder)),
        Some(folder) => Err(NoApp::NotIn(folder)),
        None => by_default(),
    }
}

fn from_folder(folder: PathBuf) -> Router {
    Router::new().fallback_service(ServeDir::new(folder).precompressed_br().precompressed_gzip())
}

#[cfg(feature = "app")]
fn by_default() -> Result<Router, NoApp> {
    // With no slash before this name, a folder's address keeps its last slash, on which relative links depend.
    let app = memory_serve::load!().index_file(Some("index.html")).index_on_subdirectories(true);
    Ok(app.enable_brotli(true).enable_gzip(true).into_router())
}

#[cfg(not(feature = "app"))]
fn by_default() -> Result<Router, NoApp> {
    // A checkout's binary is `target/PROFILE/planwire`, three levels under the folder that holds `dist`.
    let in_checkout = std::env::current_exe().ok().and_then(|program| Some(program.ancestors().nth(3)?.join("dist")));
    // Many projects have a `dist`, and no other's may take the address under which workflows and secrets are stored.
    let is_ours = |folder: &PathBuf| {
        std::fs::read_to_string(folder.join("index.html")).is_ok_and(|page| page.contains("planwire-app"))
    };
    std::iter::once(PathBuf::from("dist")).chain(in_checkout).find(is_ours).map(from_folder).ok_or(NoApp::NotBuiltIn)
}
