r"""Encodes formulas for Z3.

Every predicate gets a possible world as a further argument, which interprets `Content` and `Topic`.
A set `\x.P(x)` gets an integer for its size, constrained by facts that hold of all finite sets.
"""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from parser.errors import InputError, import_extra
from parser.semantics.drs import CONTENT, DEFINITE, OPAQUE, QUESTION, SALIENT, TOPIC
from parser.semantics.logic import (
    Formula,
    get_term_name,
    import_nltk_logic,
    is_term,
    is_true,
    split_application,
)

Z3Expression = Any
_MAX_WITNESSES = 3  # Distinct members are counted up to this number.
_MAX_SETS_FOR_UNIONS = 6


class _Scope(NamedTuple):
    variables: dict[str, Z3Expression]
    world: Z3Expression


class _Set(NamedTuple):
    """A set that depends on `parameters`, which are bound variables and a world."""

    parameters: list[Z3Expression]
    member: Z3Expression
    condition: Z3Expression
    size: Z3Expression


class Z3Encoder:
    """Encodes the premises of one problem, and then its conclusion."""

    def __init__(self, coreferent_names: set[str], domain_size: int | None = None) -> None:
        """`coreferent_names` are not substituted for one another inside an attitude.

        With `domain_size`, there are that many entities and worlds, and quantifiers are expanded.
        """
        self.z3: Any = import_extra("z3", "meaning")
        self.context = self.z3.Context()
        self._domains: dict[str, list[Z3Expression]] = {}
        self._entity_sort = self._declare_sort("Entity", domain_size)
        self._world_sort = self._declare_sort("World", domain_size)
        self._actual_world = self.z3.Const("actual", self._world_sort)
        self._coreferent_names, self._descriptions = coreferent_names, set[str]()
        self._sets: list[_Set] = []
        self._constraints: list[Z3Expression] = []
        self._is_conclusion = False

    def _declare_sort(self, name: str, size: int | None) -> Any:
        if not size:
            return self.z3.DeclareSort(name, self.context)
        values = [f"{name} {index}" for index in range(size)]
        sort, self._domains[name] = self.z3.EnumSort(name, values, self.context)
        return sort

    def encode_premise(self, formula: Formula) -> Z3Expression:
        return self._encode(formula, _Scope({}, self._actual_world))

    def encode_conclusion(self, formula: Formula) -> Z3Expression:
        self._is_conclusion = True
        return self._encode(formula, _Scope({}, self._actual_world))

    def _encode(self, formula: Formula, scope: _Scope) -> Z3Expression:
        z3, logic = self.z3, import_nltk_logic()
        if isinstance(formula, logic.EqualityExpression):
            return self._encode_term(formula.first, scope) == self._encode_term(
                formula.second, scope
            )
        if isinstance(formula, logic.BooleanExpression):
            first, second = self._encode(formula.first, scope), self._encode(formula.second, scope)
            connectives = {
                logic.AndExpression: z3.And,
                logic.OrExpression: z3.Or,
                logic.ImpExpression: z3.Implies,
            }
            connective = connectives.get(type(formula))
            return connective(first, second) if connective else first == second
        if isinstance(formula, logic.AllExpression | logic.ExistsExpression):
            quantifier, variables = type(formula), {}
            while type(formula) is quantifier:
                variables[formula.variable.name] = z3.FreshConst(self._entity_sort)
                formula = formula.term
            body = self._encode(formula, scope._replace(variables=scope.variables | variables))
            return self._quantify(list(variables.values()), body, quantifier is logic.AllExpression)
        if isinstance(formula, logic.NegatedExpression):
            return z3.Not(self._encode(formula.term, scope))
        if is_true(formula):
            return z3.BoolVal(True, self.context)
        return self._encode_application(formula, scope)

    def _encode_term(self, term: Formula, scope: _Scope) -> Z3Expression:
        name = get_term_name(term)
        if name in scope.variables:
            return scope.variables[name]
        if name in self._coreferent_names and scope.world is not self._actual_world:
            name += " in an attitude"
        return self.z3.Const(name, self._entity_sort)

    def _apply_predicate(self, name: str, *arguments: Z3Expression) -> Z3Expression:
        sorts = [argument.sort() for argument in arguments]
        boolean = self.z3.BoolSort(self.context)
        return self.z3.Function(f"{name}/{len(arguments)}", *sorts, boolean)(*arguments)

    def _encode_application(self, formula: Formula, scope: _Scope) -> Z3Expression:
        z3, (predicate, arguments) = self.z3, split_application(formula)
        if predicate in scope.variables:
            raise InputError(f"{formula} is not first-order: its predicate is a bound variable")
        if predicate == OPAQUE:  # Nothing follows from the sketch.
            arguments = list(filter(is_term, arguments))
        if all(map(is_term, arguments)):
            terms = [self._encode_term(argument, scope) for argument in arguments]
            if predicate == DEFINITE and len(terms) == 2:
                return self._encode_definite(terms[0], str(arguments[1]))
            world = self._actual_world if predicate == SALIENT else scope.world
            return self._apply_predicate(predicate, *terms, world)
        if predicate == QUESTION and len(arguments) == 1:  # As a premise, it asserts nothing.
            if self._is_conclusion:
                return self._encode(arguments[0], scope)
            return z3.BoolVal(True, self.context)
        if predicate in (CONTENT, TOPIC) and len(arguments) == 2:
            world, event = z3.FreshConst(self._world_sort), self._encode_term(arguments[0], scope)
            is_accessible = self._apply_predicate(predicate, event, scope.world, world)
            holds = self._encode(arguments[1], scope._replace(world=world))
            body = (
                z3.Implies(is_accessible, holds) if predicate == CONTENT else is_accessible == holds
            )
            return self._quantify([world], body)
        return self._encode_quantifier(formula, scope)

    def _encode_definite(self, term: Z3Expression, description: str) -> Z3Expression:
        """Equal descriptions corefer. A new one in the conclusion is any salient referent."""
        is_salient = self._apply_predicate(SALIENT, term, self._actual_world)
        if not self._is_conclusion:
            self._descriptions.add(description)
        elif description not in self._descriptions:
            return is_salient
        referent = self.z3.Const(f"referent of {description}", self._entity_sort)
        self._constraints.append(self._apply_predicate(SALIENT, referent, self._actual_world))
        return term == referent

    def _encode_quantifier(self, formula: Formula, scope: _Scope) -> Z3Expression:
        predicate, arguments = split_application(formula)

        def encode_size(*sets: Formula) -> Z3Expression:
            return self._encode_size(formula, sets, scope)

        match predicate, arguments:
            case "AtLeast", [bound, members]:
                return encode_size(members) >= self._encode_number(bound)
            case "AtMost", [bound, members]:
                return encode_size(members) <= self._encode_number(bound)
            case "Exactly", [bound, members]:
                return encode_size(members) == self._encode_number(bound)
            case "More", [first, second]:
                return encode_size(first) > encode_size(second)
            case "MoreBy", [difference, first, second]:
                return encode_size(first) == encode_size(second) + self._encode_number(difference)
            case "Most", [restrictor, body]:
                return 2 * encode_size(restrictor, body) > encode_size(restrictor)
            case (("Many" | "Few"), [restrictor, body]):
                # The threshold is unknown, and may depend on the size of the restrictor.
                integer = self.z3.IntSort(self.context)
                offset = self.z3.Function(predicate, integer, integer)(encode_size(restrictor))
                threshold, size = 2 + self.z3.Abs(offset), encode_size(restrictor, body)
                return size >= threshold if predicate == "Many" else size <= threshold
        raise InputError(f"{formula} is not first-order: an argument must be a name or a variable")

    def _encode_number(self, term: Formula) -> Z3Expression:
        name = get_term_name(term)
        if name.isdecimal():
            return self.z3.IntVal(name, self.context)
        vague_number = self.z3.Int(name, self.context)  # "Several", "a few".
        self._constraints.append(vague_number >= 2)
        return vague_number

    def _encode_size(
        self, formula: Formula, sets: tuple[Formula, ...], scope: _Scope
    ) -> Z3Expression:
        """Return the size of the intersection of `sets`, which are arguments of `formula`."""
        z3 = self.z3
        if not all(isinstance(part, import_nltk_logic().LambdaExpression) for part in sets):
            raise InputError(f"{formula} must have a set, such as \\x.Isa(x,Dog), as its argument")
        member = z3.FreshConst(self._entity_sort)
        conditions = [
            self._encode(
                part.term, scope._replace(variables=scope.variables | {part.variable.name: member})
            )
            for part in sets
        ]
        free_names = {variable.name for part in sets for variable in part.free()}
        parameters = [value for name, value in scope.variables.items() if name in free_names]
        parameters += [scope.world] * (scope.world is not self._actual_world)
        sorts = [parameter.sort() for parameter in parameters]
        size = z3.Function(f"size {len(self._sets)}", *sorts, z3.IntSort(self.context))(*parameters)
        # A predicate for the set keeps nested quantifiers out of the constraints on sizes.
        contains = self._apply_predicate(f"set {len(self._sets)}", member, *parameters)
        self._constraints.append(
            self._quantify([member, *parameters], contains == z3.And(conditions))
        )
        self._sets.append(_Set(parameters, member, contains, size))
        return size

    def generate_constraints(self) -> Iterator[Z3Expression]:
        """Yield what the encoding assumes. Call this after every formula is encoded."""
        yield from self._constraints
        yield from map(self._relate_size_to_members, self._sets)
        for subset, superset in itertools.product(self._sets, repeat=2):
            if subset is not superset or subset.parameters:
                yield self._bound_sizes([subset], superset)
        closed_sets = [members for members in self._sets if not members.parameters]
        closed_sets = closed_sets[:_MAX_SETS_FOR_UNIONS]
        for first, second in itertools.combinations(closed_sets, 2):
            for superset in closed_sets:
                if superset is not first and superset is not second:
                    yield self._bound_sizes([first, second], superset)

    def _relate_size_to_members(self, members: _Set) -> Z3Expression:
        z3, size = self.z3, members.size
        facts = [
            size >= 0,
            z3.Implies(
                size > 0, self._quantify([members.member], members.condition, is_universal=False)
            ),
        ]
        witnesses, conditions = list[Z3Expression](), list[Z3Expression]()
        for count in range(1, _MAX_WITNESSES + 1):
            witness = z3.FreshConst(self._entity_sort)
            conditions += [witness != other for other in witnesses]
            conditions.append(z3.substitute(members.condition, (members.member, witness)))
            witnesses.append(witness)
            facts.append(
                z3.Implies(
                    self._quantify(witnesses, z3.And(conditions), is_universal=False), size >= count
                )
            )
        return self._quantify(members.parameters, z3.And(facts))

    def _bound_sizes(self, subsets: list[_Set], superset: _Set) -> Z3Expression:
        """Return that disjoint `subsets` of `superset` have at most its size in total."""
        z3, member = self.z3, self.z3.FreshConst(self._entity_sort)
        *parts, container = [self._rename_set(members, member) for members in [*subsets, superset]]
        conditions = [z3.Implies(part.condition, container.condition) for part in parts]
        for first, second in itertools.combinations(parts, 2):
            conditions.append(z3.Not(z3.And(first.condition, second.condition)))
        bound = z3.Sum([part.size for part in parts]) <= container.size
        parameters = [parameter for part in [*parts, container] for parameter in part.parameters]
        return self._quantify(
            parameters, z3.Implies(self._quantify([member], z3.And(conditions)), bound)
        )

    def _rename_set(self, members: _Set, member: Z3Expression) -> _Set:
        """Return `members` with fresh parameters, and `member` as its variable."""
        z3 = self.z3
        parameters = [z3.FreshConst(parameter.sort()) for parameter in members.parameters]
        pairs = [*zip(members.parameters, parameters, strict=True), (members.member, member)]
        condition, size = (
            z3.substitute(part, *pairs) for part in (members.condition, members.size)
        )
        return _Set(parameters, member, condition, size)

    def _quantify(
        self, variables: list[Z3Expression], body: Z3Expression, is_universal: bool = True
    ) -> Z3Expression:
        z3 = self.z3
        if not self._domains:
            return (
                (z3.ForAll if is_universal else z3.Exists)(variables, body) if variables else body
            )
        # Z3's quantifier instantiation often diverges on arithmetic, even in a finite domain.
        for variable in reversed(variables):
            domain = self._domains[variable.sort().name()]
            instances = [z3.substitute(body, (variable, value)) for value in domain]
            body = (z3.And if is_universal else z3.Or)(instances)
        return body
