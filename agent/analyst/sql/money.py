"""Spots a query that would add, average or compare amounts in different currencies."""

from collections.abc import Iterable

from sqlglot import exp

from agent.analyst.sql.views import MONEY_COLUMNS


def mixes_currencies(query: exp.Query) -> bool:
    money = set(MONEY_COLUMNS)
    aliases = list(query.find_all(exp.Alias))
    for _ in aliases:  # an alias may name another, in any order
        money |= {each.alias for each in aliases if _is_money(each.this, money)}
    return any(
        _is_money(aggregate, money) and not _keeps_apart(aggregate)
        for aggregate in query.find_all(exp.AggFunc)
    )


def _is_money(value: exp.Expr, money: set[str]) -> bool:
    """A count of amounts is none, and nor is a condition on one."""
    parts = value.walk(prune=lambda node: isinstance(node, exp.Count | exp.Predicate))
    return any(isinstance(part, exp.Column) and part.name in money for part in parts)


def _keeps_apart(aggregate: exp.Expr) -> bool:
    select = aggregate.parent_select
    if select is None:
        return False
    if (where := select.args.get("where")) and _picks_one(where.this):
        return True
    if isinstance(aggregate.parent, exp.Window):
        return _has_currency(aggregate.parent.args.get("partition_by") or [])
    keys = group.expressions if (group := select.args.get("group")) else []
    by_position = {str(place): each.unalias() for place, each in enumerate(select.selects, 1)}
    return _has_currency(by_position.get(key.name, key) for key in keys)


def _picks_one(condition: exp.Expr) -> bool:
    match condition.unnest():
        case exp.And(left=left, right=right):
            return _picks_one(left) or _picks_one(right)
        case exp.EQ(left=left, right=exp.Literal()):
            return _has_currency([left])
    return False


def _has_currency(keys: Iterable[exp.Expr]) -> bool:
    return any(isinstance(key, exp.Column) and key.name == "currency" for key in keys)
