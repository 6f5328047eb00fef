//! Map: the decisions over two facts, with the others held at the selected row's.
//!
//! ```text
//!  trust ↓  classification →  Public       Internal     Confidential
//!  Unverified                 ✗ trust      ✗ trust      ✗ trust
//!  Trusted                    ● allowed    ● allowed    ✗ classification
//! ```

mod draw;

use ratatui::Frame;
use ratatui::layout::{Position, Rect};

use self::draw::Geometry;
use super::action::{Action, Scope};
use super::app::{App, Shown, View};
use super::overlay::{Item, Overlay, Picker, deed};
use super::widgets::cursor::Cursor;
use crate::advice::{Variation, involved};
use crate::engine::{Attribute, Fact, Request, Stage, Subject, Word};
use crate::table::Row;
use crate::text::counted;

const DOWN: usize = 0;
const ACROSS: usize = 1;

#[derive(Default)]
pub struct Map {
    axes: [Axis; 2],
    /// The user picked the facts, so they stay from row to row.
    chosen: bool,
}

#[derive(Default)]
struct Axis {
    subject: Option<Subject>,
    values: Vec<Variation>,
    /// The selected row's own value.
    own: usize,
    /// `None` until it is put on the row's own value.
    cursor: Option<Cursor>,
}

impl Map {
    /// The place of the selected cell on each axis.
    fn cell(&self) -> [usize; 2] {
        self.axes.each_ref().map(|axis| axis.cursor().at)
    }
}

impl Axis {
    fn cursor(&self) -> Cursor {
        self.cursor.unwrap_or_default()
    }
}

fn base(app: &App) -> Option<Row<'_>> {
    app.row().filter(|row| row.problem().is_none())
}

/// The request in one cell.
fn request(app: &App, row: &Row, cell: [usize; 2]) -> Request {
    let axes = app.views.map.axes.iter().zip(cell).filter(|(axis, at)| axis.own != *at);
    Variation::apply(axes.filter_map(|(axis, at)| axis.values.get(at)), &row.request(), row.policy())
}

pub struct MapView;

impl View for MapView {
    fn scopes(&self, _: &App) -> &'static [Scope] {
        &[Scope::Map, Scope::Draft, Scope::Moving, Scope::Everywhere]
    }

    fn hints(&self, app: &App) -> Vec<Action> {
        let own = [Action::Across, Action::Along, Action::OpenCell, Action::Enforce];
        own.into_iter().filter(|_| base(app).is_some()).chain([Action::Back]).collect()
    }

    /// Starts on the facts that decide the row.
    fn enter(&self, app: &mut App) {
        let Some(row) = base(app) else { return };
        let is_task = row.policy().trust.is_none() || row.facts().name(Fact::Environment).is_some();
        let usual = if is_task { [Fact::Effect, Fact::Environment] } else { [Fact::Trust, Fact::Classification] }
            .map(Subject::Fact);
        let mut subjects = involved(row.policy(), &row.verdict());
        subjects.truncate(if row.verdict().stage() == Some(Stage::Trust) { 1 } else { 2 });
        subjects.extend(usual.into_iter().filter(|subject| !subjects.contains(subject)).collect::<Vec<_>>());
        let Map { axes, chosen } = &mut app.views.map;
        for (axis, subject) in axes.iter_mut().zip(subjects) {
            *axis = Axis { subject: axis.subject.take().filter(|_| *chosen).or(Some(subject)), ..Axis::default() };
        }
    }

    fn act(&self, app: &mut App, action: Action) {
        let (axis, action) = match action {
            Action::Across | Action::Along => {
                return app.overlay = Some(Overlay::Picker(picker(app, usize::from(action == Action::Across))));
            }
            Action::OpenCell => {
                if let Some(row) = base(app) {
                    let cell = request(app, &row, app.views.map.cell());
                    app.open_what_if(row.name().into(), row.own_mode(), row.request(), cell);
                }
                return;
            }
            Action::Back => return app.go_back(),
            Action::Left => (ACROSS, Action::Up),
            Action::Right => (ACROSS, Action::Down),
            _ => (DOWN, action),
        };
        let (page, axis) = (Geometry::of(app).size()[axis], &mut app.views.map.axes[axis]);
        axis.cursor.get_or_insert_default().go(action, axis.values.len(), page);
    }

    fn click(&self, app: &mut App, at: Position) {
        let Geometry { table, side, column, .. } = Geometry::of(app);
        let offsets = (at.y.checked_sub(table.y + 2))
            .zip(usize::from(at.x).checked_sub(usize::from(table.x) + side))
            .filter(|_| table.contains(at));
        let Some((down, across)) = offsets else { return };
        for (axis, offset) in app.views.map.axes.iter_mut().zip([down.into(), across / column]) {
            axis.cursor = Some(Cursor { at: axis.cursor().top + offset, ..axis.cursor() });
        }
    }

    fn settle(&self, app: &mut App) {
        if app.views.map.axes[DOWN].subject.is_none() {
            self.enter(app);
        }
        for at in [DOWN, ACROSS] {
            let Some((values, own)) = app.views.map.axes[at].subject.as_ref().and_then(|subject| values(app, subject))
            else {
                return;
            };
            let axis = &mut app.views.map.axes[at];
            (axis.values, axis.own, axis.cursor) = (values, own, axis.cursor.or(Some(Cursor { at: own, top: 0 })));
        }
        for (size, axis) in Geometry::of(app).size().into_iter().zip(&mut app.views.map.axes) {
            axis.cursor.get_or_insert_default().settle(axis.values.len(), size);
        }
    }

    fn draw(&self, app: &App, screen: &mut Frame, body: Rect) {
        draw::draw(app, screen, body);
    }
}

/// The values that the policy and the rows know for a fact, and the place of the row's own among them.
fn values(app: &App, subject: &Subject) -> Option<(Vec<Variation>, usize)> {
    let row = base(app)?;
    let own = subject
        .value(&row.facts())
        .filter(|value| *subject != Subject::Fact(Fact::Approval) || *value == crate::engine::Value::Flag(true))
        .map(Attribute::from);
    let mut values: Vec<_> =
        app.data.shown()?.vocabulary().sorted_with(subject, own.as_ref()).into_iter().map(Some).collect();
    values.push(None);
    let at = values.iter().position(|value| *value == own)?;
    Some((values.into_iter().map(|value| Variation { subject: subject.clone(), value }).collect(), at))
}

fn picker(app: &App, axis: usize) -> Picker {
    let vocabulary = app.data.shown().map(Shown::vocabulary);
    let item = |subject: Subject| {
        let detail = if let Subject::Fact(fact) = subject { fact.about().into() } else { String::new() };
        let (label, tag) =
            (subject.to_string(), counted(vocabulary.map_or(0, |known| known.get(&subject).len()) + 1, "value"));
        let choose = deed(move |app| {
            let Map { axes, chosen } = &mut app.views.map;
            if axes[1 - axis].subject.as_ref() == Some(&subject) {
                axes.swap(DOWN, ACROSS);
            }
            (axes[axis], *chosen) = (Axis { subject: Some(subject.clone()), ..Axis::default() }, true);
        });
        Item { label, detail, tag, deed: choose }
    };
    Picker::new(
        ["The fact down the side", "The fact across"][axis],
        vocabulary.into_iter().flat_map(|known| known.subjects()).map(item).collect(),
    )
}
