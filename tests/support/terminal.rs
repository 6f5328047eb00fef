//! A program in a pseudo-terminal, and the screen that it draws.

use std::io::{Read, Write};
use std::process::Command;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

struct Output {
    parser: vt100::Parser,
    bytes: Vec<u8>,
}

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    output: Arc<(Mutex<Output>, Condvar)>,
}

fn size((cols, rows): (u16, u16)) -> PtySize {
    PtySize { rows, cols, pixel_width: 0, pixel_height: 0 }
}

/// Whether one line holds all the pieces, in order.
fn has_line(screen: &vt100::Screen, pieces: &[&str]) -> bool {
    let holds = |line: String| pieces.iter().try_fold(&*line, |rest, piece| Some(rest.split_once(piece)?.1)).is_some();
    screen.rows(0, screen.size().1.get()).any(holds)
}

impl Terminal {
    pub fn open(command: Command, (columns, rows): (u16, u16)) -> Self {
        let pty = native_pty_system().openpty(size((columns, rows))).unwrap();
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.cwd(command.get_current_dir().unwrap());
        ["NO_COLOR", "VISUAL", "EDITOR"].into_iter().for_each(|name| builder.env_remove(name));
        command
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?)))
            .for_each(|(name, value)| builder.env(name, value));
        let child = pty.slave.spawn_command(builder).unwrap();

        let output = Output {
            parser: vt100::Parser::new(rows.try_into().unwrap(), columns.try_into().unwrap(), 0),
            bytes: Vec::new(),
        };
        let output = Arc::new((Mutex::new(output), Condvar::new()));
        let (mut reader, shared) = (pty.master.try_clone_reader().unwrap(), Arc::clone(&output));
        std::thread::spawn(move || {
            let mut buffer = [0; 1 << 16];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                let Ok(mut output) = shared.0.lock() else { return };
                output.parser.process(&buffer[..length]);
                output.bytes.extend(&buffer[..length]);
                shared.1.notify_all();
            }
        });
        Self { child, keys: pty.master.take_writer().unwrap(), master: pty.master, output }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Clicks the first place where the text stands.
    pub fn click(&mut self, text: &str) -> &mut Self {
        let screen = self.sees(&[text]).screen();
        let place = |(row, line): (usize, String)| Some((line[..line.find(text)?].chars().count() + 1, row + 1));
        let (column, row) = screen.rows(0, screen.size().1.get()).enumerate().find_map(place).unwrap();
        self.press(&format!("\x1b[<0;{column};{row}M\x1b[<0;{column};{row}m"))
    }

    pub fn resize(&mut self, (columns, rows): (u16, u16)) {
        self.output
            .0
            .lock()
            .unwrap()
            .parser
            .screen_mut()
            .set_size(rows.try_into().unwrap(), columns.try_into().unwrap());
        self.master.resize(size((columns, rows))).unwrap();
    }

    pub fn screen(&self) -> vt100::Screen {
        self.output.0.lock().unwrap().parser.screen().clone()
    }

    /// All that the program has written.
    pub fn written(&self) -> String {
        String::from_utf8_lossy(&self.output.0.lock().unwrap().bytes).into()
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, holds: impl Fn(&vt100::Screen) -> bool) -> &mut Self {
        let waiting = |output: &mut Output| !holds(output.parser.screen());
        let (output, wait) =
            self.output.1.wait_timeout_while(self.output.0.lock().unwrap(), Duration::from_secs(30), waiting).unwrap();
        assert!(!wait.timed_out(), "gave up waiting for {what} on:\n{}", output.parser.screen().contents());
        drop(output);
        self
    }

    /// Waits for a line that holds these pieces, in order.
    #[track_caller]
    pub fn sees(&mut self, pieces: &[&str]) -> &mut Self {
        self.until(&format!("{pieces:?}"), |screen| has_line(screen, pieces))
    }

    #[track_caller]
    pub fn loses(&mut self, text: &str) -> &mut Self {
        self.until(&format!("`{text}` to go"), |screen| !has_line(screen, &[text]))
    }

    pub fn pid(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    /// Waits for the exit status, and checks that the terminal was given back as it was.
    #[track_caller]
    pub fn ends(&mut self) -> u32 {
        let status = self.child.wait().unwrap();
        self.until("the terminal to be restored", |screen| {
            !screen.alternate_screen()
                && !screen.hide_cursor()
                && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
        });
        #[cfg(unix)]
        assert!(
            format!("{:?}", self.master.get_termios().unwrap().local_flags).contains("ICANON"),
            "raw mode was left on"
        );
        status.exit_code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}
