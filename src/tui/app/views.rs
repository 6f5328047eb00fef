//! The views, and switching between them.

use ratatui::Frame;
use ratatui::layout::{Position, Rect};

use super::App;
use crate::tui::action::{Action, Scope};
use crate::tui::findings::FindingsView;
use crate::tui::grid::GridView;
use crate::tui::map::MapView;
use crate::tui::present::PresentView;
use crate::tui::review::ReviewView;
use crate::tui::tune::TuneView;
use crate::tui::what_if::WhatIfView;

/// What fills the screen between header and footer. Its state is in [`super::Views`].
pub trait View {
    /// The scopes whose keys apply, narrowest first.
    fn scopes(&self, app: &App) -> &'static [Scope];
    /// The actions for the footer, most useful first.
    fn hints(&self, app: &App) -> Vec<Action>;
    fn act(&self, app: &mut App, action: Action);
    fn click(&self, app: &mut App, at: Position);
    /// Brings its state in line with the data and the size of the screen.
    fn settle(&self, app: &mut App);
    fn draw(&self, app: &App, screen: &mut Frame, area: Rect);

    fn wheel(&self, app: &mut App, action: Action, _: Position) {
        self.act(app, action);
    }

    /// The user has just come to this view.
    fn enter(&self, _: &mut App) {}

    /// The rows have just been decided again.
    fn rows_changed(&self, _: &mut App) {}

    /// Whether a key would now act on rows that an earlier key is about to replace.
    fn is_behind(&self, app: &App) -> bool {
        app.data.shown().is_some_and(|shown| app.data.is_superseded(shown.version))
    }

    /// The part of the view that the grid takes, if it shows the grid.
    fn grid_area(&self, body: Rect) -> Rect {
        body
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tab {
    #[default]
    Grid,
    Tune,
    Review,
    Map,
    Findings,
}

impl Tab {
    pub const ALL: [Self; 5] = [Self::Grid, Self::Tune, Self::Review, Self::Map, Self::Findings];

    fn parts(self) -> (Action, &'static dyn View) {
        match self {
            Self::Grid => (Action::Grid, &GridView),
            Self::Tune => (Action::Tune, &TuneView),
            Self::Review => (Action::Review, &ReviewView),
            Self::Findings => (Action::Findings, &FindingsView),
            Self::Map => (Action::Map, &MapView),
        }
    }

    /// The action that opens it.
    pub fn action(self) -> Action {
        self.parts().0
    }
}

impl App {
    pub fn view(&self) -> &'static dyn View {
        match (&self.views.what_if, &self.views.present) {
            (Some(_), _) => &WhatIfView,
            (_, Some(_)) => &PresentView,
            _ => self.views.tab.parts().1,
        }
    }

    pub fn scopes(&self) -> &'static [Scope] {
        self.view().scopes(self)
    }

    /// Esc, when nothing is open: clears the filter or, with none, goes to the grid.
    pub fn go_back(&mut self) {
        if self.data.query.is_empty() { self.switch_to(Action::Grid) } else { _ = self.data.set_query("") }
    }

    pub fn switch_to(&mut self, action: Action) {
        (self.views.what_if, self.views.present) = (None, None);
        self.views.tab = Tab::ALL.into_iter().find(|tab| tab.action() == action).unwrap_or_default();
        self.view().enter(self);
    }
}
