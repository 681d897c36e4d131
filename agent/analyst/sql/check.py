"""The first guard on a query: parses it, checks it against an allow-list and regenerates the SQL.

The database receives only what the parser understood, never a comment or a second statement.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

import sqlglot
from sqlglot import TokenType, exp
from sqlglot.errors import ParseError, SqlglotError

from agent.analyst.sql.limits import FUNCTIONS, LONGEST_QUERY, BadQuery, Forbidden
from agent.analyst.sql.views import MONEY_COLUMNS, VIEWS

# Parsing time grows exponentially with nested brackets and with joins.
DEEPEST, MOST_JOINS = 7, 8

ALLOWED = {
    *(exp.Select, exp.Union, exp.Intersect, exp.Except, exp.With, exp.CTE, exp.Subquery),
    *(exp.From, exp.Join, exp.Where, exp.Group, exp.Having, exp.Order, exp.Ordered, exp.Limit),
    *(exp.Offset, exp.Distinct, exp.Window, exp.WindowSpec, exp.Filter, exp.Table, exp.TableAlias),
    *(exp.Column, exp.Identifier, exp.Alias, exp.Star, exp.Literal, exp.Null, exp.Boolean),
    *(exp.Paren, exp.Neg, exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.Case, exp.If),
    *(exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Is, exp.In, exp.Between, exp.Exists),
    *(exp.Like, exp.ILike, exp.And, exp.Or, exp.Not, exp.Cast, exp.DataType, exp.DataTypeParam),
    *(exp.FUNCTION_BY_NAME[name.upper()] for name in FUNCTIONS),
}
CASTS = {*exp.DataType.INTEGER_TYPES, *exp.DataType.REAL_TYPES, *exp.DataType.TEXT_TYPES}
PLAIN_NAME = re.compile(r"[\w %()-]{1,60}")


def checked(sql: str, vendor: str) -> str:
    """Returns the SQL to run on this database. The input is always in SQLite's dialect."""
    query = _parse(sql)
    for name in query.find_all(exp.Identifier):
        name.set("this", name.name.lower())  # quoted names would be case-sensitive
    if fault := next(_faults(query), None):
        raise Forbidden(fault)
    if vendor == "sqlite":
        return query.sql("sqlite", pretty=True, comments=False)
    return _for_postgresql(query).sql("postgres", pretty=True, comments=False)


def _parse(sql: str) -> exp.Query:
    if len(sql) > LONGEST_QUERY or "\0" in sql:
        raise Forbidden(f"A query is plain text of at most {LONGEST_QUERY:,} characters.")
    try:
        _check_complexity([token.token_type for token in sqlglot.tokenize(sql, "sqlite")])
        statements = [each for each in sqlglot.parse(sql, "sqlite") if each]
    except ParseError as error:
        near = error.errors[0]["highlight"] if error.errors else sql
        raise BadQuery(f"The SQL cannot be read near {near[:60]!r}.") from error
    except (SqlglotError, RecursionError) as error:
        raise BadQuery("The SQL cannot be read. Is a quote left open?") from error
    match [each for each in statements if not isinstance(each, exp.Semicolon)]:
        case [exp.Query() as query]:
            return query
    raise Forbidden("Only one SELECT statement is allowed.")


def _check_complexity(tokens: list[TokenType]) -> None:
    nesting = {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}
    depth = max(accumulate(nesting.get(token, 0) for token in tokens), default=0)
    if depth > DEEPEST or tokens.count(TokenType.JOIN) > MOST_JOINS:
        raise Forbidden(f"A query may nest {DEEPEST} brackets deep, and have {MOST_JOINS} joins.")


def _faults(query: exp.Query) -> Iterator[str]:
    for node in query.walk():
        if not _is_allowed(node):
            yield (
                f"{node.sql('sqlite')[:60]} is not allowed. The functions are "
                f"{', '.join(FUNCTIONS)}. For dates, use day, month, days_ago and months_ago."
            )
    for table in query.find_all(exp.Table):
        if table.db or table.name not in {*VIEWS, *_ctes_in_scope(table)}:
            yield f"There is no view {exp.table_name(table)}. The views are {', '.join(VIEWS)}."
    yield from _unknown_columns(query)
    if any(map(_selects_a_constant, query.find_all(exp.Select))):
        yield "Every number must come from a view, so a column cannot be a typed-in number."
    if mixes_currencies(query):
        yield "That could mix currencies. Select currency and GROUP BY it, or filter on one."


def _is_allowed(node: exp.Expr) -> bool:
    match node:
        case exp.Identifier():
            return bool(PLAIN_NAME.fullmatch(node.name))
        case exp.DataType():
            return node.this in CASTS
        case exp.With():
            return not node.recursive
        case exp.TableAlias():
            return not node.columns  # renaming by position would hide which columns are money
        case exp.In():
            return not node.args.get("field")  # SQLite reads `x IN name` as a table
    return type(node) in ALLOWED


def _ctes_in_scope(node: exp.Expr) -> Iterator[str]:
    """Yields the WITH names in scope. Inside its own definition, such a name means a real table."""
    while parent := node.parent:
        if isinstance(parent, exp.With):
            yield from (cte.alias for cte in parent.expressions[: node.index])
        elif isinstance(parent, exp.Query) and not isinstance(node, exp.With):
            yield from (cte.alias for cte in parent.ctes)
        node = parent


def _unknown_columns(query: exp.Query) -> Iterator[str]:
    read = [VIEWS[table.name] for table in query.find_all(exp.Table) if table.name in VIEWS]
    columns = dict.fromkeys(name for view in read for name in view.columns)
    aliases = [each.alias for each in query.find_all(exp.Alias)]
    if not read:
        yield f"A query must read one of the views: {', '.join(VIEWS)}."
    for column in query.find_all(exp.Column):
        if column.name not in {"*", *columns, *aliases}:
            yield f"There is no column {column.name}. The columns are {', '.join(columns)}."


def _selects_a_constant(select: exp.Select) -> bool:
    return not isinstance(select.parent, exp.Exists) and any(
        not each.find(exp.Column, exp.Star, exp.AggFunc, exp.Window)
        and any(literal.is_number for literal in each.find_all(exp.Literal))
        for each in select.expressions
    )


def _for_postgresql(query: exp.Query) -> exp.Query:
    """Keeps SQLite's meaning: PostgreSQL's LIKE is case-sensitive, and it cannot round floats."""
    for like in list(query.find_all(exp.Like)):
        like.replace(exp.ILike(**like.args))
    for cast in query.find_all(exp.Cast):
        if cast.to.this in exp.DataType.REAL_TYPES:
            cast.set("to", exp.DataType.build("decimal"))
    return query


def mixes_currencies(query: exp.Query) -> bool:
    """Returns whether the query could add, average or compare amounts in different currencies."""
    money = set(MONEY_COLUMNS)
    aliases = list(query.find_all(exp.Alias))
    for _ in aliases:  # an alias may name another, in any order
        money |= {each.alias for each in aliases if _is_money(each.this, money)}
    return any(
        _is_money(aggregate, money) and not _separates_currencies(aggregate)
        for aggregate in query.find_all(exp.AggFunc)
    )


def _is_money(value: exp.Expr, money: set[str]) -> bool:
    """Returns whether the value is an amount. A count or a condition on amounts is not."""
    parts = value.walk(prune=lambda node: isinstance(node, exp.Count | exp.Predicate))
    return any(isinstance(part, exp.Column) and part.name in money for part in parts)


def _separates_currencies(aggregate: exp.Expr) -> bool:
    select = aggregate.parent_select
    if select is None:
        return False
    if (where := select.args.get("where")) and _filters_one_currency(where.this):
        return True
    if isinstance(aggregate.parent, exp.Window):
        return _has_currency(aggregate.parent.args.get("partition_by") or [])
    keys = group.expressions if (group := select.args.get("group")) else []
    by_position = {str(place): each.unalias() for place, each in enumerate(select.selects, 1)}
    return _has_currency(by_position.get(key.name, key) for key in keys)


def _filters_one_currency(condition: exp.Expr) -> bool:
    match condition.unnest():
        case exp.And(left=left, right=right):
            return _filters_one_currency(left) or _filters_one_currency(right)
        case exp.EQ(left=left, right=exp.Literal()):
            return _has_currency([left])
    return False


def _has_currency(keys: Iterable[exp.Expr]) -> bool:
    return any(isinstance(key, exp.Column) and key.name == "currency" for key in keys)
