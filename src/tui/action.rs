//! Everything that a key can do. This one table feeds key handling, the footer, help, `:` and the docs.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::engine::{Word, words};

words! {
    pub enum Action {
        /// Move down
        Down = "down",
        /// Move up
        Up = "up",
        /// Move a page down
        PageDown = "page down",
        /// Move a page up
        PageUp = "page up",
        /// Move half a page down
        HalfDown = "half down",
        /// Move half a page up
        HalfUp = "half up",
        /// Go to the first row
        First = "first",
        /// Go to the last row
        Last = "last",
        /// Switch between the panes
        Pane = "pane",
        /// Close, or clear the filter
        Back = "back",
        /// Enlarge the inspector
        Inspect = "details",
        /// Filter the rows as you type
        Filter = "filter",
        /// Next failed or changed row
        NextProblem = "next problem",
        /// Previous failed or changed row
        PreviousProblem = "previous problem",
        /// Sort by the next column
        Sort = "sort",
        /// Edit the scenario, or the broken line
        Edit = "edit",
        /// Edit the policy line that decided
        EditPolicy = "edit policy",
        /// Copy the row as a scenario
        Copy = "copy",
        /// Make the present policy the baseline
        Baseline = "baseline",
        /// Preview as if DryRun were enforced
        Enforce = "enforce",
        /// Switch workspace or policy
        Workspace = "workspace",
        /// Read every file again
        Reload = "reload",
        /// Search all commands
        Commands = "commands",
        /// Show the keys and the legend
        Help = "help",
        /// Suspend to the shell
        Suspend = "suspend",
        /// Quit
        Quit = "quit",
    }
}

words! {
    /// Where a key applies. A narrower scope is asked first.
    pub enum Scope { Moving = "Moving", Rows = "Rows", Everywhere = "Everywhere" }
}

pub struct Binding {
    pub action: Action,
    pub scope: Scope,
    pub keys: &'static [&'static str],
}

impl Action {
    pub fn binding(self) -> Binding {
        use Scope::{Everywhere, Moving, Rows};
        let (scope, keys): (_, &[_]) = match self {
            Self::Down => (Moving, &["↓", "j"]),
            Self::Up => (Moving, &["↑", "k"]),
            Self::PageDown => (Moving, &["PgDn"]),
            Self::PageUp => (Moving, &["PgUp"]),
            Self::HalfDown => (Moving, &["Ctrl-D"]),
            Self::HalfUp => (Moving, &["Ctrl-U"]),
            Self::First => (Moving, &["g", "Home"]),
            Self::Last => (Moving, &["G", "End"]),
            Self::Pane => (Moving, &["Tab"]),
            Self::Back => (Moving, &["Esc"]),
            Self::Inspect => (Rows, &["Enter"]),
            Self::Filter => (Rows, &["/"]),
            Self::NextProblem => (Rows, &["n"]),
            Self::PreviousProblem => (Rows, &["N"]),
            Self::Sort => (Rows, &["s"]),
            Self::Edit => (Rows, &["e"]),
            Self::EditPolicy => (Rows, &["E"]),
            Self::Copy => (Rows, &["y"]),
            Self::Baseline => (Everywhere, &["b"]),
            Self::Enforce => (Everywhere, &["!"]),
            Self::Workspace => (Everywhere, &["w"]),
            Self::Reload => (Everywhere, &["R"]),
            Self::Commands => (Everywhere, &[":"]),
            Self::Help => (Everywhere, &["?"]),
            Self::Suspend => (Everywhere, &["Ctrl-Z"]),
            Self::Quit => (Everywhere, &["q", "Ctrl-C"]),
        };
        Binding { action: self, scope, keys }
    }

    /// The action of a key in the first of the scopes that binds it.
    pub fn of(key: KeyEvent, scopes: &[Scope]) -> Option<Self> {
        let name = key_name(key)?;
        scopes
            .iter()
            .flat_map(|scope| scope.bindings())
            .find(|binding| binding.keys.contains(&&*name))
            .map(|b| b.action)
    }
}

impl Scope {
    pub fn bindings(self) -> impl Iterator<Item = Binding> {
        Action::ALL.iter().map(|action| action.binding()).filter(move |binding| binding.scope == self)
    }
}

fn key_name(key: KeyEvent) -> Option<String> {
    Some(match key.code {
        _ if key.modifiers.contains(KeyModifiers::ALT) => return None,
        KeyCode::Char(c) if key.modifiers.contains(KeyModifiers::CONTROL) => format!("Ctrl-{}", c.to_ascii_uppercase()),
        KeyCode::Char(' ') => "Space".into(),
        KeyCode::Char(c) => c.into(),
        KeyCode::Up => "↑".into(),
        KeyCode::Down => "↓".into(),
        KeyCode::Left => "←".into(),
        KeyCode::Right => "→".into(),
        KeyCode::PageUp => "PgUp".into(),
        KeyCode::PageDown => "PgDn".into(),
        KeyCode::BackTab => "Tab".into(),
        KeyCode::Home | KeyCode::End | KeyCode::Tab | KeyCode::Enter | KeyCode::Esc | KeyCode::Delete => {
            format!("{:?}", key.code)
        }
        _ => return None,
    })
}
