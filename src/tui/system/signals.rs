//! Signals that end or suspend the workbench.

use std::io;
use std::sync::mpsc::Sender;

use crate::tui::app::Event;

#[cfg(unix)]
pub fn forward_signals(events: Sender<Event>) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGTERM, SIGHUP, SIGINT, SIGQUIT])?;
    std::thread::spawn(move || {
        // Outside raw mode, Ctrl-C is meant for the editor.
        let is_ours = |signal: &i32| {
            [SIGTERM, SIGHUP].contains(signal) || crossterm::terminal::is_raw_mode_enabled().unwrap_or(true)
        };
        signals.forever().filter(is_ours).try_for_each(|_| events.send(Event::Terminate)).is_ok()
    });
    Ok(())
}

#[cfg(not(unix))]
pub fn forward_signals(_: Sender<Event>) -> io::Result<()> {
    Ok(())
}

/// Stops the whole job, as Ctrl-Z does outside raw mode, and returns when it is resumed.
pub fn suspend() {
    #[cfg(unix)]
    let _ = rustix::process::kill_current_process_group(rustix::process::Signal::TSTP);
}
