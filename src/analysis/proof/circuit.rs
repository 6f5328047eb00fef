//! A circuit of and-gates over free inputs, and the solver that looks for inputs that satisfy it.

use std::cell::RefCell;
use std::ops::Not;
use std::rc::Rc;

use batsat::{BasicCallbacks, BasicSolver, Lit, SolverInterface, SolverOpts, lbool};
use hashbrown::{HashMap, HashSet};

use crate::analysis::{Budget, Undecided};

/// The most operands of one gate. The solver's time on a clause grows with the square of its length.
const WIDEST: usize = 24;

/// A set of requests: a node of the circuit, negated if odd. Equal gates are one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bit(u32);

impl Bit {
    pub const YES: Self = Self(0);
    pub const NO: Self = Self(1);

    fn node(self) -> usize {
        self.0 as usize / 2
    }

    fn is_negated(self) -> bool {
        self.0 % 2 == 1
    }
}

impl From<bool> for Bit {
    fn from(holds: bool) -> Self {
        if holds { Self::YES } else { Self::NO }
    }
}

impl Not for Bit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

struct Node {
    /// `None` for an input.
    operands: Option<Rc<[Bit]>>,
    /// Its value if every input is false, which stands for a missing fact.
    at_rest: bool,
    /// The solver hears of a node only once a question depends on it.
    literal: Option<Lit>,
}

pub struct Circuit {
    nodes: RefCell<Vec<Node>>,
    gates: RefCell<HashMap<Rc<[Bit]>, Bit>>,
    solver: RefCell<BasicSolver>,
    pub(super) budget: Budget,
}

impl Circuit {
    pub fn new(budget: Budget) -> Self {
        let mut callbacks = BasicCallbacks::new();
        callbacks.set_stop(move || budget.is_spent());
        // The first node is a gate with no operands, which is always true.
        let nodes = vec![Node { operands: Some(Rc::default()), at_rest: true, literal: None }];
        let solver = BasicSolver::new(SolverOpts::default(), callbacks);
        Self { nodes: nodes.into(), gates: RefCell::default(), solver: solver.into(), budget }
    }

    fn add(&self, operands: Option<Rc<[Bit]>>) -> Bit {
        let mut nodes = self.nodes.borrow_mut();
        let holds = |bit: &Bit| nodes[bit.node()].at_rest != bit.is_negated();
        let at_rest = operands.as_ref().is_some_and(|operands| operands.iter().all(holds));
        nodes.push(Node { operands, at_rest, literal: None });
        Bit(2 * (nodes.len() as u32 - 1))
    }

    pub fn input(&self) -> Bit {
        self.add(None)
    }

    pub fn all(&self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        let mut bits: Vec<_> = bits.into_iter().filter(|bit| *bit != Bit::YES).collect();
        bits.sort_unstable();
        bits.dedup();
        match bits[..] {
            [] => Bit::YES,
            [only] | [only @ Bit::NO, ..] => only,
            _ if bits.array_windows().any(|[a, b]| *a == !*b) => Bit::NO,
            _ if bits.len() > WIDEST => {
                self.all(bits.chunks(WIDEST).map(|part| self.all(part.to_vec())).collect::<Vec<_>>())
            }
            _ => {
                let mut gates = self.gates.borrow_mut();
                gates.get(&bits[..]).copied().unwrap_or_else(|| {
                    let operands = Rc::<[Bit]>::from(bits);
                    *gates.entry(Rc::clone(&operands)).or_insert(self.add(Some(operands)))
                })
            }
        }
    }

    pub fn any(&self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        !self.all(bits.into_iter().map(Bit::not))
    }

    /// `then` where `test` holds, and `otherwise` elsewhere.
    pub fn pick(&self, test: Bit, then: Bit, otherwise: Bit) -> Bit {
        if then == otherwise { then } else { self.any([self.all([test, then]), self.all([!test, otherwise])]) }
    }

    pub fn differ(&self, a: Bit, b: Bit) -> Bit {
        if a == b { Bit::NO } else { self.pick(a, !b, b) }
    }

    /// Whether some inputs meet all the goals. If so, [`Circuit::value`] gives them.
    pub(in crate::analysis) fn solve(&self, goals: &[Bit]) -> Result<bool, Undecided> {
        self.budget.check()?;
        if goals.contains(&Bit::NO) {
            return Ok(false);
        }
        let goals = self.load(goals);
        match self.solver.borrow_mut().solve_limited(&goals) {
            answer if answer == lbool::UNDEF => Err(Undecided),
            answer => Ok(answer == lbool::TRUE),
        }
    }

    /// Whether `b` holds wherever `a` does. A solver of its own is asked, so the time depends on those two alone.
    pub(in crate::analysis) fn implies(&self, a: Bit, b: Bit) -> Result<bool, Undecided> {
        let (nodes, part, mut copies) = (self.nodes.borrow(), Self::new(self.budget), HashMap::<_, Bit>::new());
        let copy = |copies: &HashMap<_, Bit>, bit: &Bit| {
            if bit.is_negated() { !copies[&bit.node()] } else { copies[&bit.node()] }
        };
        let mut needed = Vec::from_iter(cone(&nodes, &[a, b], |_| true));
        // A gate comes after its operands.
        needed.sort_unstable();
        for at in needed {
            let gate =
                nodes[at].operands.as_ref().map(|operands| part.all(operands.iter().map(|it| copy(&copies, it))));
            copies.insert(at, gate.unwrap_or_else(|| part.input()));
        }
        Ok(!part.solve(&[copy(&copies, &a), !copy(&copies, &b)])?)
    }

    /// Gives the solver the nodes that the goals depend on.
    fn load(&self, goals: &[Bit]) -> Vec<Lit> {
        let (mut nodes, mut solver) = (self.nodes.borrow_mut(), self.solver.borrow_mut());
        let new = cone(&nodes, goals, |node| node.literal.is_none());
        // Inputs come first, and every node leans to its value at rest, so answers start out small.
        let mut new: Vec<_> = new.into_iter().map(|at| (nodes[at].operands.is_some(), at)).collect();
        new.sort_unstable();
        for &(_, at) in &new {
            nodes[at].literal = Some(Lit::new(solver.new_var(lbool::new(nodes[at].at_rest), true), true));
        }
        let literal = |bit: &Bit| nodes[bit.node()].literal.map(|literal| literal ^ bit.is_negated());
        let mut clause = Vec::new();
        for &(_, at) in &new {
            let Node { operands: Some(operands), literal: Some(gate), .. } = &nodes[at] else { continue };
            let operands = operands.iter().filter_map(literal);
            for operand in operands.clone() {
                clause.splice(.., [!*gate, operand]);
                solver.add_clause_reuse(&mut clause);
            }
            clause.splice(.., operands.map(Lit::not).chain([*gate]));
            solver.add_clause_reuse(&mut clause);
        }
        goals.iter().filter_map(literal).collect()
    }

    /// An input's value in the last answer. One that no question has depended on is false.
    pub fn value(&self, input: Bit) -> bool {
        let literal = self.nodes.borrow()[input.node()].literal;
        literal.is_some_and(|literal| self.solver.borrow().value_lit(literal) == lbool::TRUE)
    }
}

/// The nodes that the goals depend on, as far back as they are `wanted`.
fn cone(nodes: &[Node], goals: &[Bit], wanted: fn(&Node) -> bool) -> HashSet<usize> {
    let (mut waiting, mut found) = (goals.to_vec(), HashSet::new());
    while let Some(at) = waiting.pop().map(Bit::node) {
        if wanted(&nodes[at]) && found.insert(at) {
            waiting.extend_from_slice(nodes[at].operands.as_deref().unwrap_or_default());
        }
    }
    found
}

/// One of some classes, numbered in binary so that no constraint is needed. Numbers past the end mean the last.
pub struct Choice {
    /// The highest first.
    digits: Vec<Bit>,
    classes: Vec<Bit>,
}

impl Choice {
    /// There is at least one class.
    pub fn new(circuit: &Circuit, count: usize) -> Self {
        let digits: Vec<_> = (0..count.next_power_of_two().ilog2()).map(|_| circuit.input()).collect();
        let mut classes = vec![Bit::YES];
        for &digit in &digits {
            classes = classes.iter().flat_map(|&start| [!digit, digit].map(|end| circuit.all([start, end]))).collect();
        }
        classes.truncate(count);
        let mut choice = Self { digits, classes };
        choice.classes[count - 1] = choice.one_of(circuit, &[count - 1]);
        choice
    }

    pub fn is(&self, class: usize) -> Bit {
        self.classes[class]
    }

    /// The classes that `holds` accepts. It is asked only about the first and the `cuts`, so it may change only there.
    pub fn among(&self, circuit: &Circuit, mut cuts: Vec<usize>, holds: impl Fn(usize) -> bool) -> Bit {
        /// Each run has its first class and its answer. The first run holds `start`.
        fn tree(circuit: &Circuit, digits: &[Bit], start: usize, runs: &[(usize, bool)]) -> Bit {
            match digits.split_first() {
                Some((&digit, rest)) if runs.len() > 1 => {
                    let middle = start + (1 << rest.len());
                    let low = &runs[..runs.partition_point(|(first, _)| *first < middle)];
                    let high = &runs[runs.partition_point(|(first, _)| *first <= middle) - 1..];
                    circuit.pick(digit, tree(circuit, rest, middle, high), tree(circuit, rest, start, low))
                }
                _ => runs[0].1.into(),
            }
        }
        cuts.push(0);
        cuts.retain(|class| *class < self.classes.len());
        cuts.sort_unstable();
        cuts.dedup();
        let mut runs: Vec<_> = cuts.into_iter().map(|class| (class, holds(class))).collect();
        runs.dedup_by_key(|(_, holds)| *holds);
        tree(circuit, &self.digits, 0, &runs)
    }

    /// Any of some classes, which are in order.
    pub fn one_of(&self, circuit: &Circuit, classes: &[usize]) -> Bit {
        let cuts = classes.iter().flat_map(|&class| [class, class + 1]).collect();
        self.among(circuit, cuts, |class| classes.binary_search(&class).is_ok())
    }

    /// The class in the last answer.
    pub fn chosen(&self, circuit: &Circuit) -> usize {
        let number = self.digits.iter().fold(0, |number, digit| 2 * number + usize::from(circuit.value(*digit)));
        number.min(self.classes.len() - 1)
    }
}
