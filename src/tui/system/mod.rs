//! The workbench's ties to the world: the terminal, signals, the editor, files and threads.

mod editor;
mod input;
mod live;
mod screen;
mod signals;
mod worker;

pub use editor::edit;
pub use input::Input;
pub use live::Live;
pub use screen::Screen;
pub use signals::{forward_signals, suspend};
pub use worker::Worker;
