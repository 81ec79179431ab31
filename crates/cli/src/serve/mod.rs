//! `planwire serve`: the app, the sample API, the relay and the page's mail, and with `--data` the triggers.

mod app;
mod data;
mod mail;
mod orders;
mod outbox;
mod own_page;
mod recent;
mod refusal;
mod relay;
mod sales;
mod samples;
mod tickets;
mod triggers;
mod trucks;

use std::{
    io::ErrorKind,
    net::{IpAddr, Ipv4Addr},
    path::PathBuf,
};

use axum::{
    Router,
    http::{HeaderValue, StatusCode, header::CACHE_CONTROL},
    middleware::map_response,
    response::Response,
    serve::ListenerExt,
};
use planwire_server::{Guard, Server};
use tokio::{net::TcpListener, sync::oneshot};
use url::Url;

use self::triggers::TriggerArgs;
use crate::host::{GRACE, interrupted};
use crate::terminal::{Failure, note, print};
use crate::{cluster::ClusterArgs, model::ModelArgs, tools::ToolArgs};

#[derive(clap::Args)]
#[command(mut_arg("data", |data| data.help(
    "Run triggers, and keep published workflows, runs and connections in this folder, which is made if need be"
)))]
#[command(group = clap::ArgGroup::new("store").args(["data", "temporal"]).multiple(true))]
pub struct Args {
    /// The address to listen on. 0.0.0.0 lets other computers in
    #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
    listen: IpAddr,
    /// The port; 0 picks a free one
    #[arg(long, default_value_t = 8080)]
    port: u16,
    /// The folder that holds the built app [default: the app inside this program; if it has none, ./dist or
    /// the one in the checkout that built it]
    #[arg(long, value_name = "DIR")]
    dist: Option<PathBuf>,
    /// Make the page's requests to ORIGIN for it, where that server refuses browsers (CORS). May be repeated
    #[arg(long, value_name = "ORIGIN", value_parser = relay::origin)]
    relay: Vec<String>,
    /// Send the page's mail through this SMTP server, with an account that the page holds. May be repeated
    #[arg(long, value_name = "HOST:PORT")]
    smtp: Vec<String>,
    #[command(flatten)]
    reach: ToolArgs,
    #[command(flatten)]
    triggers: TriggerArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
}

pub async fn serve(args: Args) -> Result<(), Failure> {
    // The hosts of all runs borrow from it until the program ends.
    let reach: &'static ToolArgs = Box::leak(Box::new(args.reach));
    let listener = TcpListener::bind((args.listen, args.port)).await.map_err(|error| {
        let cause = if error.kind() == ErrorKind::AddrInUse { "it is in use".to_owned() } else { error.to_string() };
        Failure::usage(format!("Cannot listen on port {}: {cause}. Choose another with --port.", args.port))
    })?;
    let mut address = listener.local_addr().map_err(Failure::failed)?;
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let own = Url::parse(&format!("http://{address}/")).map_err(Failure::failed)?;
    let server = args.triggers.open(reach, &args.model, &args.cluster, own.clone()).await?;
    let post_office = mail::PostOffice::open(&args.smtp, reach.data())?;
    let mail_servers = post_office.servers();

    let (token, public_url) = (server.as_ref().map(Server::token), args.triggers.public_url.clone());
    let guard = Guard::new(token, public_url, args.listen.is_loopback());
    let router =
        relay::router(args.relay.clone(), &guard).map_err(Failure::failed)?.nest("/samples", samples::router());
    let router = router.merge(post_office.router(&guard));
    let router = router.merge(server.as_ref().map(|server| server.router(&guard)).unwrap_or_default());
    let router = match app::router(args.dist) {
        Ok(app) => router.fallback_service(app),
        Err(absence) => {
            let advice = absence.to_string();
            note(&advice);
            router.fallback(async move || (StatusCode::NOT_FOUND, advice))
        }
    };

    print(&format!("Planwire is at http://{address}/\n"))?;
    note(&format!("The sample tools answer with made-up data. Their emails stay in http://{address}/samples/outbox"));
    args.relay.iter().for_each(|origin| note(&format!("Relaying that page's requests to {origin}")));
    mail_servers.iter().for_each(|server| note(&format!("Sending that page's mail through {server}")));
    let router = router.layer(map_response(revalidated)).layer(map_response(unframed));
    let Some(server) = server else { return listen(listener, router, std::future::pending()).await };
    if let Some(token) = server.token_to_tell() {
        let page = args.triggers.public_url.as_ref().unwrap_or(&own);
        note(&format!("To publish workflows and see their runs, open {page}#owner={token}"));
    }
    server.triggers().iter().for_each(|line| note(line));
    run_until_interrupted(&server, listener, router).await
}

async fn listen(
    listener: TcpListener,
    router: Router,
    stop: impl Future<Output = ()> + Send + 'static,
) -> Result<(), Failure> {
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    axum::serve(listener, router.into_make_service()).with_graceful_shutdown(stop).await.map_err(Failure::failed)
}

/// Events are taken until the last run has been put back, as those runs may be calling this very server.
async fn run_until_interrupted(server: &Server, listener: TcpListener, router: Router) -> Result<(), Failure> {
    // Past a limit on the size of files a write is to fail, as on a full disk, and not end the program.
    #[cfg(unix)]
    let _handled = tokio::signal::unix::signal(libc::SIGXFSZ.into()).map_err(Failure::failed)?;
    let (stop, stopped) = oneshot::channel::<()>();
    let running = async {
        server.run().await;
        drop(stop);
    };
    let giving_up = async {
        interrupted().await;
        server.close();
        note("Stopping once the calls in flight have ended. Runs go on at the next start.");
        _ = tokio::time::timeout(GRACE, interrupted()).await;
    };
    tokio::select! {
        ((), listened) = async { tokio::join!(running, listen(listener, router, async { _ = stopped.await })) } => listened,
        () = giving_up => Ok(()),
    }
}

/// Another site could frame the page and steer a click onto Run. The page's own meta tag cannot forbid that.
async fn unframed(mut response: Response) -> Response {
    response.headers_mut().append("content-security-policy", HeaderValue::from_static("frame-ancestors 'none'"));
    response
}

/// Without this, a browser may keep an old page that asks for files which a new build has replaced.
async fn revalidated(mut response: Response) -> Response {
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    response
}
