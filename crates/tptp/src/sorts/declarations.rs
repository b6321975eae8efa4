//! Reads written types, and the declarations that give them to symbols: for the whole problem, or inside a `$let`.

use std::iter::repeat_n;

use super::checker::{Arguments, Checked, Checker, function_and_arguments};
use super::message::Place;
use super::signature::Name;
use super::types::{KIND, Type, TypeId, UNKNOWN, defined_type};
use crate::limits::MAX_NESTING;
use crate::parser::INFERRED;
use crate::symbol::{Symbol, SymbolKind};
use crate::term::{Binder, Head, Node, Operator, Term, with_stack};

impl Checker<'_> {
    /// Adds a declaration to the signature. A symbol may be declared again, but only with the same type.
    pub fn declare(&mut self, declaration: Term<'_>) -> Checked<()> {
        if declaration.head() == Head::Operator(Operator::Subtype) {
            return Ok(());
        }
        let (symbol, declared) = self.typing(declaration)?;
        let is_sort = self.types.arity_and_result(declared).1 == KIND;
        let name = if is_sort { Name::of_sort(symbol) } else { Name::of_term(symbol) };
        let found = self.give(name, declared, true);
        if found.type_id == declared {
            Ok(())
        } else {
            Err(self.redeclared(symbol, declared, found))
        }
    }

    /// Reads `symbol: type`. Only here may a type be polymorphic.
    fn typing(&mut self, term: Term<'_>) -> Checked<(Symbol, TypeId)> {
        let is_typing =
            term.head() == Head::Operator(Operator::Typing) && term.nodes()[1].size() == 1;
        let Some(Head::Symbol(symbol)) = is_typing.then(|| term.nodes()[1].head()) else {
            return Err("a declaration must have the form `symbol: type`".into());
        };
        let (first, mut written) = (self.variables.len(), term.last_child());
        while matches!(written.head(), Head::Binder(Binder::ForallType | Binder::ExistsType)) {
            if self.variable_type(written)? != KIND {
                let symbol = self.theory.symbols().spelling(symbol);
                return Err(format!(
                    "each variable in the type of `{symbol}` must be declared as a `$tType`"
                ));
            }
            self.variables.push(KIND);
            written = written.last_child();
        }
        let (body, count) = (self.read_type(written)?, (self.variables.len() - first) as u32);
        self.variables.truncate(first);
        let polymorphic = Type::Forall { first: first as u32, count, body };
        Ok((symbol, if count == 0 { body } else { self.types.intern(polymorphic) }))
    }

    pub fn read_type(&mut self, term: Term<'_>) -> Checked<TypeId> {
        with_stack(|| match term.head() {
            Head::Variable(level) if self.variables[level as usize] == KIND => {
                Ok(self.types.intern(Type::Variable(level)))
            }
            Head::Operator(Operator::Arrow) => {
                let (parameters, result) = term.function_type();
                let (parameters, result) = (self.read_types(parameters)?, self.read_type(result)?);
                Ok(self.types.function(parameters, result))
            }
            Head::Operator(Operator::Tuple | Operator::Product) => {
                let elements = self.read_types(term.children())?;
                Ok(self.types.intern(Type::Tuple(elements)))
            }
            Head::Operator(Operator::Union) => Ok(UNKNOWN),
            Head::Binder(Binder::ForallType | Binder::ExistsType) => {
                Err("`!>` may stand only at the start of a declared type".into())
            }
            _ => self.named_type(term),
        })
    }

    fn read_types<'t>(
        &mut self,
        terms: impl IntoIterator<Item = Term<'t>>,
    ) -> Checked<Box<[TypeId]>> {
        terms.into_iter().map(|term| self.read_type(term)).collect()
    }

    /// A sort or a constructor's application. Its first use declares it, as in E.
    fn named_type(&mut self, term: Term<'_>) -> Checked<TypeId> {
        let ((constructor, arguments), symbols) =
            (function_and_arguments(term), self.theory.symbols());
        let symbol = match constructor.head() {
            Head::Symbol(symbol) if symbols.spelling(symbol).starts_with('$') => {
                return Ok(defined_type(symbols.spelling(symbol)).unwrap_or(UNKNOWN));
            }
            Head::Symbol(symbol) if symbols.kind(symbol) == SymbolKind::Plain => symbol,
            _ => return Err(format!("{} stands where a type is needed", self.describe(term))),
        };
        let arguments = self.read_types(arguments)?;
        let kind = self.types.function(repeat_n(KIND, arguments.len()), KIND);
        let found = self.give(Name::of_sort(symbol), kind, false).type_id;
        if found != kind {
            return Err(self.wrong_count(constructor, found, arguments.len()));
        }
        Ok(self.types.intern(Type::Constructor(symbol, arguments)))
    }

    /// Reads an argument that instantiates a polymorphic symbol. A term in its place means that it was forgotten.
    pub fn type_argument(&mut self, term: Term<'_>, place: Place<'_>) -> Checked<TypeId> {
        let is_term = match function_and_arguments(term).0.head() {
            Head::Symbol(symbol) => self.signature.get(Name::of_term(symbol)).is_some(),
            _ => true,
        };
        if is_term && !self.is_type(term) && term.head() != Head::Operator(Operator::Tuple) {
            return Err(self.not_a_type(term, place));
        }
        self.read_type(term)
    }

    /// Whether a term is a type, where either could stand.
    pub fn is_type(&self, term: Term<'_>) -> bool {
        match function_and_arguments(term).0.head() {
            Head::Variable(level) => self.variables[level as usize] == KIND,
            Head::Symbol(symbol) => {
                self.signature.get(Name::of_sort(symbol)).is_some()
                    || defined_type(self.theory.symbols().spelling(symbol)).is_some()
            }
            head => head == Head::Operator(Operator::Arrow),
        }
    }

    /// `$let(typings, definitions, body)`. Only the body sees the new symbols: definitions are not recursive.
    pub fn let_expression<'t>(
        &mut self,
        mut parts: impl Arguments<'t>,
        wanted: TypeId,
    ) -> Checked<TypeId> {
        let [typings, definitions, body] =
            [(); 3].map(|()| parts.next().expect("`$let` has three parts"));
        let mut locals = Locals::default();
        for typing in elements(typings) {
            let (symbol, type_id) = self.typing(typing)?;
            let last = typing.nodes().last().expect("a typing has nodes");
            let is_missing = matches!(last.head(), Head::Symbol(it) if self.theory.symbols().spelling(it) == INFERRED);
            locals.insert(symbol, Local { type_id, missing_result: is_missing.then_some(last) });
        }
        elements(definitions)
            .try_for_each(|definition| self.definition(definition, &mut locals))?;
        locals.iter().for_each(|(&symbol, local)| {
            self.locals.entry(symbol).or_default().push(local.type_id)
        });
        let found = self.infer(body, wanted)?;
        for symbol in locals.keys() {
            self.locals.get_mut(symbol).and_then(Vec::pop);
        }
        self.apply(body, found, parts, None)
    }

    /// `f(X) := t` or `[a, b] := t`.
    fn definition(&mut self, mut term: Term<'_>, locals: &mut Locals<'_>) -> Checked<()> {
        let floor = self.variables.len();
        while term.head() == Head::Binder(Binder::Implicit) {
            self.variables.push(UNKNOWN);
            term = term.last_child();
        }
        if term.head() != Head::Operator(Operator::Assign) {
            return Err("a definition in `$let` must have the form `symbol := term`".into());
        }
        let (left, right) = (Term::new(&term.nodes()[1..]), term.last_child());
        if left.head() == Head::Operator(Operator::Tuple) {
            let types = left
                .children()
                .map(|it| Ok(self.defined(it, locals)?.type_id))
                .collect::<Checked<_>>()?;
            let wanted = self.types.intern(Type::Tuple(types));
            self.expect(right, wanted, Place::Opposite(left))?;
        } else {
            let local = self.defined(left, locals)?;
            let (parameters, wanted) = self.parameters(left, local.type_id)?;
            let found = self.infer(right, wanted)?;
            self.compare(right, found, wanted, Place::Opposite(left))?;
            if let Some(missing) = local.missing_result {
                if found == UNKNOWN || self.types.size(found) > MAX_NESTING {
                    return Err(format!(
                        "the type of {} cannot be worked out: state it in a `$let`",
                        self.describe(left)
                    ));
                }
                self.inferred.insert(missing, found);
                local.type_id = self.types.function(parameters, found);
            }
        }
        self.variables.truncate(floor);
        Ok(())
    }

    fn defined<'l, 't>(
        &self,
        left: Term<'_>,
        locals: &'l mut Locals<'t>,
    ) -> Checked<&'l mut Local<'t>> {
        let local = match function_and_arguments(left).0.head() {
            Head::Symbol(symbol) => locals.get_mut(&symbol),
            _ => None,
        };
        local.ok_or_else(|| {
            format!("`$let` defines {}, but does not declare it", self.describe(left))
        })
    }

    /// Gives the variables on the left of a definition their types. It returns these, and the type of the right side.
    fn parameters(&mut self, left: Term<'_>, declared: TypeId) -> Checked<(Vec<TypeId>, TypeId)> {
        let (function, arguments) = function_and_arguments(left);
        let (mut parameters, mut values, mut rest) = (Vec::new(), Vec::new(), declared);
        for argument in arguments.clone() {
            let Head::Variable(level) = argument.head() else {
                return Err(format!(
                    "{} must have variables as arguments where it is defined",
                    self.describe(left)
                ));
            };
            self.variables[level as usize] = match *self.types.get(rest) {
                Type::Arrow(parameter, result) => {
                    parameters.push(parameter);
                    rest = result;
                    parameter
                }
                Type::Forall { first, count, body } => {
                    values.push(self.types.intern(Type::Variable(level)));
                    if values.len() == count as usize {
                        rest = self.types.substitute(body, first, &values);
                    }
                    KIND
                }
                _ => return Err(self.wrong_count(function, declared, arguments.count())),
            };
        }
        Ok((
            parameters,
            if matches!(self.types.get(rest), Type::Forall { .. }) { UNKNOWN } else { rest },
        ))
    }
}

/// A symbol that a `$let` declares.
struct Local<'t> {
    type_id: TypeId,
    /// The node that stands for its result type, if an old form of `$let` left that out.
    missing_result: Option<&'t Node>,
}

type Locals<'t> = rustc_hash::FxHashMap<Symbol, Local<'t>>;

/// The elements of a list, or else the term alone.
fn elements(term: Term<'_>) -> impl Iterator<Item = Term<'_>> {
    let is_list = term.head() == Head::Operator(Operator::Tuple);
    term.children().filter(move |_| is_list).chain((!is_list).then_some(term))
}
