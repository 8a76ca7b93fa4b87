//! A shell that opens no port. It serves the sandbox proxy on a scheme of its own, and carries the
//! page's MCP messages to the stdio server that its command line names.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use tauri::http::{HeaderValue, Response, header};
use tauri::webview::NewWindowResponse;
use tauri::{App, State, Url, WebviewUrl, WebviewWindowBuilder, ipc::Channel};

/// Written by `casement sandbox --host-origin tauri://localhost --out`.
const PROXY: &[u8] = include_bytes!("../../../build/desktop/proxy/index.html");

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

type Running = Mutex<Option<Server>>;

/// Starts the server anew, and sends each of its lines to the page, then `null`. The page cannot
/// choose the command.
#[tauri::command(async)]
fn start_server(running: State<Running>, lines: Channel<Option<String>>) -> Result<(), String> {
    let mut words = std::env::args_os().skip(1);
    let mut command = Command::new(words.next().ok_or("Give the app a server's command.")?);
    let child = command.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut server = Server(child.map_err(|error| format!("The server could not be started: {error}"))?);
    let output = BufReader::new(server.0.stdout.take().ok_or("The server has no output.")?);
    std::thread::spawn(move || {
        for line in output.lines().map_while(Result::ok).map(Some).chain([None]) {
            let _ = lines.send(line);
        }
    });
    *running.lock().map_err(|error| error.to_string())? = Some(server);
    Ok(())
}

#[tauri::command(async)]
fn send_to_server(running: State<Running>, line: String) -> Result<(), String> {
    let mut running = running.lock().map_err(|error| error.to_string())?;
    let input = running.as_mut().and_then(|server| server.0.stdin.as_mut()).ok_or("No server is running.")?;
    writeln!(input, "{line}").map_err(|error| error.to_string())
}

fn proxy() -> Response<&'static [u8]> {
    let mut response = Response::new(PROXY);
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("text/html"));
    response
}

/// Other schemes would start whatever program the system has for them.
fn open_in_browser(url: &Url) {
    if matches!(url.scheme(), "http" | "https") && open::that_detached(url.as_str()).is_err() {
        eprintln!("The system's browser could not be started.");
    }
}

/// Links and a tool's URL questions belong in the system's browser, where the user sees the address.
fn open_window(app: &App) -> tauri::Result<()> {
    WebviewWindowBuilder::new(app, "main", WebviewUrl::default())
        .title("Casement on the desktop")
        .inner_size(720.0, 820.0)
        .on_new_window(|url, _| {
            open_in_browser(&url);
            NewWindowResponse::Deny
        })
        .build()?;
    Ok(())
}

fn main() -> tauri::Result<()> {
    tauri::Builder::default()
        .manage(Running::default())
        .register_uri_scheme_protocol("widgets", |_, _| proxy())
        .invoke_handler(tauri::generate_handler![start_server, send_to_server])
        .setup(|app| Ok(open_window(app)?))
        .run(tauri::generate_context!())
}
