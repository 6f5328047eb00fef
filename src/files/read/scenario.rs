//! Reading a scenario file.

use std::sync::Arc;

use hashbrown::HashSet;

use super::expectation::Expectation;
use super::invariant::Invariant;
use super::matrix::{Axis, Matrix};
use super::outline::{Item, Outline, TextHash};
use super::request::{Stated, Unknown};
use crate::engine::{Fact, Mode, PolicyKey, Request, Subject, Word, words};
use crate::files::source::Disclose;
use crate::files::syntax::{Data, Entry, Mistake, Mistakes, Node, Parsed, Read, Span};
use crate::files::{Diagnostics, Source};
use crate::text::{brief, grouped};

/// The most rows that scenario files may give, in all.
pub const MAX_ROWS: usize = 5_000_000;
/// Rows that differ in an attribute each store all of theirs, so they count once for every so many.
const ATTRIBUTES_PER_ROW: usize = 8;

words! {
    pub enum SuiteKey {
        /// A heading for the file.
        Title = "title",
        /// What the scenarios are about.
        Description = "description",
        /// Judge as if every gate and rule that is on were in this mode.
        Mode = "mode",
        /// Facts that each request is laid over.
        Defaults = "defaults",
        /// The scenarios, in order.
        Scenarios = "scenarios",
        /// Claims that hold for every possible request.
        Invariants = "invariants",
        /// A JSON Schema for your editor.
        Schema = "$schema",
    }
}

words! {
    pub enum ScenarioKey {
        /// Unique in its file.
        Name = "name",
        /// Laid over the defaults fact by fact; null removes a default.
        Request = "request",
        /// A status, a code, `STATUS / CODE` or a map.
        Expect = "expect",
        /// Judge as if every gate and rule that is on were in this mode.
        Mode = "mode",
        /// Lists of values: one row for each combination.
        Matrix = "matrix",
        /// Shown in the inspector.
        Note = "note",
        /// What a reader must not conclude from this decision.
        DoesNotProve = "doesNotProve",
        /// Words to filter by.
        Tags = "tags",
    }
}

/// The contents of a scenario file.
#[derive(Debug)]
pub struct Suite {
    pub title: Option<String>,
    pub description: Option<String>,
    pub scenarios: Vec<Scenario>,
    pub invariants: Vec<Invariant>,
    /// How many rows the scenarios count as, towards [`MAX_ROWS`].
    pub weight: usize,
    pub outline: Arc<Outline>,
}

#[derive(Debug, Default)]
pub struct Scenario {
    pub name: String,
    pub line: u64,
    pub expect: Option<Expectation>,
    pub note: Option<String>,
    pub does_not_prove: Option<String>,
    pub tags: Vec<String>,
    pub matrix: Matrix,
    mode: Option<Mode>,
    defaults: Arc<Stated>,
    request: Stated,
}

/// A suite as far as it has been read.
#[derive(Default)]
struct Reader<'a> {
    title: Option<String>,
    description: Option<String>,
    scenarios: Vec<Scenario>,
    invariants: Vec<Invariant>,
    weight: usize,
    items: Vec<Item>,
    scenario_names: HashSet<&'a str>,
    invariant_names: HashSet<&'a str>,
}

impl Suite {
    pub fn parse(source: &Source) -> Result<Self, Diagnostics> {
        Self::of_parsed(source, source.parse())
    }

    /// Reads scenarios from what their text was parsed into.
    pub fn of_parsed(source: &Source, parsed: Read<Parsed>) -> Result<Self, Diagnostics> {
        let read = parsed.and_then(|Parsed { documents, shared }| {
            if documents.is_empty() {
                return Err(Mistake::at(Span::default(), "the file is empty")
                    .help("write `scenarios: []` in it, or delete it")
                    .into());
            }
            let mut reader = Reader::default();
            Mistakes::each(&documents, |document| reader.document(source, document))?;
            let Reader { title, description, scenarios, invariants, weight, items, .. } = reader;
            let outline = Arc::new(Outline::new(source.clone(), items, &shared));
            Ok(Self { title, description, scenarios, invariants, weight, outline })
        });
        read.map_err(|mistakes| source.diagnose(mistakes, Disclose::Lines))
    }
}

impl<'a> Reader<'a> {
    /// Each YAML document has its own `defaults` and `mode`.
    fn document(&mut self, source: &Source, root: &'a Node) -> Read<()> {
        let (mut mode, mut defaults, mut list, mut invariants) = (None, Arc::default(), None, None);
        match &root.data {
            Data::List(_) => list = Some(root),
            Data::Map(_) if is_policy(root) => {
                let help = "a workspace has one; name another `policy.NAME.yaml`, or keep it outside the folder";
                return Err(root.mistake("this is a policy, and not a scenario file").help(help).into());
            }
            Data::Map(_) => root.settings(|key, Entry { value: node, .. }| {
                match key {
                    SuiteKey::Title => drop(self.title.get_or_insert(node.text()?.into())),
                    SuiteKey::Description => drop(self.description.get_or_insert(node.text()?.into())),
                    SuiteKey::Mode => mode = Some(node.word("mode")?),
                    SuiteKey::Defaults => defaults = Arc::new(Stated::read(node, Unknown::Refuse)?),
                    SuiteKey::Scenarios => list = Some(node),
                    SuiteKey::Invariants => invariants = Some(node.list("invariants")?),
                    SuiteKey::Schema => drop(node.text()?),
                }
                Ok(())
            })?,
            _ => return Err(root.expected("`scenarios:` or a list of scenarios").into()),
        }
        Mistakes::each(invariants.unwrap_or_default(), |node| {
            let invariant = Invariant::read(node, source.line(node.span), mode, &mut self.invariant_names)?;
            self.invariants.push(invariant);
            Ok(())
        })?;
        let list = match (list, invariants) {
            (Some(list), _) => list.list("scenarios")?,
            (None, Some(_)) => &[],
            (None, None) => return Err(root.mistake("there is no `scenarios` list here").into()),
        };
        self.scenarios.reserve(list.len().min(1 << 16));
        Mistakes::each(list.iter().enumerate(), |(at, node)| {
            let blank =
                Scenario { line: source.line(node.span), mode, defaults: Arc::clone(&defaults), ..Scenario::default() };
            let scenario = blank.read(node, &mut self.scenario_names)?;
            let rows = scenario.matrix.rows().saturating_mul(scenario.weight());
            if self.weight.saturating_add(rows) > MAX_ROWS {
                let mistake = node.mistake(format!("this takes the file past the limit of {} rows", grouped(MAX_ROWS)));
                let help =
                    format!("in a matrix of attributes, a row counts once for every {ATTRIBUTES_PER_ROW} that it has");
                return Err(if scenario.weight() > 1 { mistake.help(help) } else { mistake }.into());
            }
            self.weight += rows;
            let name = TextHash::of(&scenario.name);
            self.items.push(Item { name, span: node.span, weight: rows, opens_list: at == 0, is_shared: false });
            self.scenarios.push(scenario);
            Ok(())
        })
    }
}

fn is_policy(root: &Node) -> bool {
    let checks = [PolicyKey::TrustAdmission, PolicyKey::EnvironmentAdmission, PolicyKey::Rules];
    root.field(SuiteKey::Scenarios).is_none() && checks.into_iter().any(|key| root.field(key).is_some())
}

fn unknown(entry: &Entry) -> Mistakes {
    match Fact::parse(&entry.key) {
        Some(fact) if fact.is_testable() => {
            entry.mistake(format!("unknown key `{fact}`")).help("a fact goes under `request`").into()
        }
        _ => entry.unknown::<ScenarioKey>(),
    }
}

impl Scenario {
    fn read<'a>(mut self, scenario: &'a Node, names: &mut HashSet<&'a str>) -> Read<Self> {
        scenario.fields(|key, entry @ Entry { value: node, .. }| {
            let key = key.ok_or_else(|| unknown(entry))?;
            entry.has_value()?;
            match key {
                ScenarioKey::Name if !names.insert(node.text()?) => {
                    return Err(node.mistake(format!("another scenario is named `{}`", brief(node.text()?))).into());
                }
                ScenarioKey::Name => self.name = node.text()?.into(),
                ScenarioKey::Request => self.request = Stated::read(node, Unknown::Refuse)?,
                ScenarioKey::Expect => self.expect = Some(Expectation::read(node)?),
                ScenarioKey::Mode => self.mode = Some(node.word("mode")?),
                ScenarioKey::Matrix => self.matrix = Matrix::read(node)?,
                ScenarioKey::Note => self.note = Some(node.text()?.into()),
                ScenarioKey::DoesNotProve => self.does_not_prove = Some(node.text()?.into()),
                ScenarioKey::Tags => self.tags = Mistakes::map(node.items(), |tag| tag.text().map(String::from))?,
            }
            Ok(())
        })?;
        if self.name.trim().is_empty() {
            return Err(scenario.mistake("a scenario needs a `name`").into());
        }
        let emptiest =
            self.matrix.axes.iter().filter_map(|axis| axis.choices.iter().max_by_key(|c| c.facts.is_empty()));
        if self.stated(emptiest.map(|choice| &choice.facts)).is_empty() {
            return Err(scenario.mistake("the request states no fact").help("add a `request`, or `defaults`").into());
        }
        Ok(self)
    }

    /// How many rows each of its rows counts as.
    fn weight(&self) -> usize {
        let most = |axis: &Axis| axis.choices.iter().map(|choice| choice.facts.attributes()).max();
        match self.matrix.axes.iter().filter_map(most).sum::<usize>() {
            0 => 1,
            varied => (varied + self.defaults.attributes() + self.request.attributes()).div_ceil(ATTRIBUTES_PER_ROW),
        }
    }

    fn stated<'a>(&'a self, choices: impl Iterator<Item = &'a Stated>) -> Stated {
        let mut stated = Stated::clone(&self.defaults);
        std::iter::once(&self.request).chain(choices).for_each(|layer| stated.overlay(layer));
        stated
    }

    /// The request of one row.
    pub fn request(&self, row: usize) -> Request {
        self.stated(self.matrix.choices(row).map(|choice| &choice.facts)).into_request()
    }

    /// The mode that one row is judged in, if the file sets one.
    pub fn mode(&self, row: usize) -> Option<Mode> {
        self.matrix.choices(row).find_map(|choice| choice.mode).or(self.mode)
    }

    /// The name of one row: the scenario's, and its values in the matrix.
    pub fn row_name(&self, row: usize) -> std::borrow::Cow<'_, str> {
        if self.matrix.axes.is_empty() {
            return self.name.as_str().into();
        }
        let labels: Vec<_> = self.matrix.choices(row).map(|choice| choice.label.as_str()).collect();
        format!("{} ({})", self.name, labels.join(", ")).into()
    }

    /// The part of the file that gives a row's fact.
    pub fn origin(&self, row: usize, subject: &Subject) -> &'static str {
        let gives = |stated: &Stated| match subject {
            Subject::Fact(fact) => stated.mentions(*fact),
            Subject::Attribute(name) => stated.mentions_attribute(name),
        };
        match (self.matrix.choices(row).any(|choice| gives(&choice.facts)), gives(&self.request)) {
            (true, _) => "matrix",
            (_, true) => "request",
            _ => "defaults",
        }
    }
}
