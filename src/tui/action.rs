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
        /// Close, clear the filter, or go to the grid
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
        /// Try changes on a copy of the request
        WhatIf = "what-if",
        /// Make the row's decision its expectation
        Accept = "accept",
        /// Lower the setting, or fold the group
        Less = "previous",
        /// Raise the setting, or unfold the group
        More = "next",
        /// Tick, fold, or type a value
        Change = "change",
        /// Delete it, or go back to the default
        Delete = "delete",
        /// Find a setting by name
        Find = "find",
        /// Undo the last edit, accept or what-if
        Undo = "undo",
        /// Redo what was undone
        Redo = "redo",
        /// The decision is right
        IsRight = "right",
        /// The decision is wrong
        IsWrong = "wrong",
        /// Add a note
        Note = "note",
        /// Take the last verdict back
        TakeBack = "take back",
        /// Preview the edit that admits the group
        Fix = "fix",
        /// Show the group's rows
        GroupRows = "rows",
        /// Next group with no verdict
        NextGroup = "next group",
        /// Previous group with no verdict
        PreviousGroup = "previous group",
        /// Fold the code
        Fold = "fold",
        /// Unfold the code
        Unfold = "unfold",
        /// Go to the previous column
        Left = "leftwards",
        /// Go to the next column
        Right = "rightwards",
        /// Choose the fact across the table
        Across = "across",
        /// Choose the fact down the table
        Along = "down the side",
        /// Open the cell as a what-if
        OpenCell = "what-if",
        /// Complete the value, or try the next one
        Complete = "complete",
        /// Make the changes that are advised
        TakeAdvice = "take advice",
        /// Go back to the original request
        StartOver = "start over",
        /// Save it as a new scenario
        SaveScenario = "save scenario",
        /// Load the example request as a what-if
        Witness = "what-if",
        /// Open the finding's line in your editor
        OpenLine = "open line",
        /// Go on one step
        Onward = "next",
        /// Go back one step
        StepBack = "previous",
        /// Skip to the decision
        Reveal = "reveal",
        /// Skip to the next slide
        NextSlide = "next slide",
        /// Go to the previous slide
        PreviousSlide = "previous slide",
        /// Jump to a slide
        Slides = "slides",
        /// Change a fact on this slide
        SlideWhatIf = "what-if",
        /// Put the slide back as it is written
        Reset = "reset",
        /// Start again as a quiz, or as a lesson
        Quiz = "quiz",
        /// Stop presenting
        Leave = "leave",
        /// Move to the next choice
        NextChoice = "choose",
        /// Move to the previous choice
        PreviousChoice = "previous choice",
        /// Give the highlighted answer
        Answer = "answer",
        /// Give the answer with that number
        Pick = "answer by number",
        /// Show the grid
        Grid = "Grid",
        /// Tune the policy, at the setting that decided
        Tune = "Tune",
        /// Review what enforcing would do
        Review = "Review",
        /// Map decisions over two facts
        Map = "Map",
        /// Show proofs, lint and coverage
        Findings = "Findings",
        /// Present the scenarios as slides
        Present = "present",
        /// Show the draft's diff, and save it
        Save = "save",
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
    pub enum Scope { Moving = "Moving", Rows = "Rows", Tune = "Tune", Draft = "The draft", Review = "Review", Map = "Map", WhatIf = "What-if", Findings = "Findings", Present = "Slides", Quiz = "A quiz question", Everywhere = "Everywhere" }
}

pub struct Binding {
    pub action: Action,
    pub scope: Scope,
    pub keys: &'static [&'static str],
}

impl Action {
    pub fn binding(self) -> Binding {
        use Scope::{Draft, Everywhere, Findings, Map, Moving, Present, Quiz, Review, Rows, Tune, WhatIf};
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
            Self::Filter => (Everywhere, &["/"]),
            Self::NextProblem => (Rows, &["n"]),
            Self::PreviousProblem => (Rows, &["N"]),
            Self::Sort => (Rows, &["s"]),
            Self::Edit => (Rows, &["e"]),
            Self::EditPolicy => (Rows, &["E"]),
            Self::Copy => (Rows, &["y"]),
            Self::WhatIf => (Rows, &["i"]),
            Self::Accept => (Rows, &["a"]),
            Self::Less => (Tune, &["←", "h"]),
            Self::More => (Tune, &["→", "l"]),
            Self::Change => (Tune, &["Enter", "Space"]),
            Self::Delete => (Tune, &["d", "Delete"]),
            Self::Find => (Tune, &["/"]),
            Self::Undo => (Draft, &["u"]),
            Self::Redo => (Draft, &["Ctrl-R"]),
            Self::Save => (Draft, &["Ctrl-S"]),
            Self::IsRight => (Review, &["a"]),
            Self::IsWrong => (Review, &["x"]),
            Self::Note => (Review, &["m"]),
            Self::TakeBack => (Review, &["u"]),
            Self::Fix => (Review, &["f"]),
            Self::GroupRows => (Review, &["Enter"]),
            Self::NextGroup => (Review, &["n"]),
            Self::PreviousGroup => (Review, &["N"]),
            Self::Fold => (Review, &["←", "h"]),
            Self::Unfold => (Review, &["→", "l"]),
            Self::Review => (Everywhere, &["3"]),
            Self::Left => (Map, &["←", "h"]),
            Self::Right => (Map, &["→", "l"]),
            Self::Across => (Map, &["x"]),
            Self::Along => (Map, &["y"]),
            Self::OpenCell => (Map, &["Enter", "i"]),
            Self::Complete => (WhatIf, &["Tab"]),
            Self::TakeAdvice => (WhatIf, &["Ctrl-T"]),
            Self::StartOver => (WhatIf, &["Ctrl-R"]),
            Self::SaveScenario => (WhatIf, &["Ctrl-S"]),
            Self::Witness => (Findings, &["Enter", "i"]),
            Self::OpenLine => (Findings, &["e", "E"]),
            Self::Onward => (Present, &["Space", "→", "↓", "PgDn", "l", "j"]),
            Self::StepBack => (Present, &["←", "↑", "PgUp", "h", "k"]),
            Self::Reveal => (Present, &["Enter"]),
            Self::NextSlide => (Present, &["n"]),
            Self::PreviousSlide => (Present, &["N"]),
            Self::Slides => (Present, &["o", "Tab"]),
            Self::SlideWhatIf => (Present, &["i"]),
            Self::Reset => (Present, &["r"]),
            Self::Quiz => (Present, &["z"]),
            Self::Leave => (Present, &["Esc"]),
            Self::NextChoice => (Quiz, &["→", "↓"]),
            Self::PreviousChoice => (Quiz, &["←", "↑"]),
            Self::Answer => (Quiz, &["Enter", "Space", "PgDn"]),
            Self::Pick => (Quiz, &["1", "2", "3", "4", "5", "6", "7", "8", "9"]),
            Self::Findings => (Everywhere, &["5"]),
            Self::Present => (Everywhere, &["p"]),
            Self::Grid => (Everywhere, &["1"]),
            Self::Tune => (Everywhere, &["2"]),
            Self::Map => (Everywhere, &["4"]),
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

/// Whether the key types, or edits a line of text.
pub fn is_typing(key: KeyEvent) -> bool {
    let is_control = key.modifiers.contains(KeyModifiers::CONTROL);
    matches!(key.code, KeyCode::Char(c) if !is_control || "aeuwkdbf".contains(c))
        || matches!(
            key.code,
            KeyCode::Left | KeyCode::Right | KeyCode::Home | KeyCode::End | KeyCode::Backspace | KeyCode::Delete
        )
}

pub fn key_name(key: KeyEvent) -> Option<String> {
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
