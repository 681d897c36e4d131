"""Writes the answer to a question about a product, and finds the products that a reply is about."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent.core.check.figures import figures_of
from agent.core.facts import OrderFact, ProductFact, ProductList
from agent.core.state import State
from agent.replies.formats import money
from agent.search.product_words import Topic, differences, option_values, read_about

STOCK = {
    "in_stock": gettext_lazy("In stock"),
    "sold_out": gettext_lazy("Sold out"),
    "unknown": gettext_lazy("Stock unknown"),
}
MOST_LISTED = 12  # variants or values in a line
LONGEST_LIST = 80  # characters
MOST_CARDS = 3
LEAST_DESCRIBED = 2  # words that a reply shares with a description that it draws on


@dataclass(frozen=True)
class Selection:
    """A product, narrowed to the values that were named for some of its options."""

    product: ProductFact
    options: Mapping[str, tuple[str, ...]]

    @property
    def narrowed(self) -> ProductFact:
        if not self.options:
            return self.product
        variants = (each for each in self.product.variants if not differences(each, self.options))
        return replace(self.product, variants=tuple(variants), left_out=None)

    @property
    def label(self) -> str:
        values = " / ".join(", ".join(values) for values in self.options.values())
        return f"{self.product.name} - {values}" if values else self.product.name


def find_selection(label: str, products: Sequence[ProductFact], language: str) -> Selection | None:
    """Returns the selection that has this label, if its product is one of these."""
    # The label begins with the name, and the name of another product may begin it too.
    named = [each for each in products if label.startswith(each.name)]
    product = max(named, key=lambda each: len(each.name), default=None)
    return Selection(product, read_about(product, label, language).options) if product else None


def price_of(product: ProductFact) -> str:
    """Returns the price or the range of prices, or nothing if none is known."""
    return " – ".join(money(price, product.currency) for price in product.price_range)


def _listing(labels: Sequence[str], most: int = MOST_LISTED) -> str:
    return ", ".join([*labels[:most], *(["…"] if labels[most:] else [])])


def option_lists(product: ProductFact, most: int = MOST_LISTED) -> Iterator[tuple[str, str]]:
    """Yields each option's name with its values."""
    more = ["…"] if product.left_out else []
    for name, values in option_values(product.variants).items():
        yield name, _listing([*values, *more], most)


def stock_lists(product: ProductFact) -> Iterator[tuple[str, str]]:
    """Yields each availability with its variants or, if they are many, with their share."""
    counts = product.stock_counts
    for name, count in counts.items():
        labels = [each.label or each.sku for each in product.variants if each.availability == name]
        is_short = len(labels) == count and len(", ".join(labels)) <= LONGEST_LIST
        share = _("%(count)s of %(total)s options") % {"count": count, "total": counts.total()}
        yield str(STOCK[name]), ", ".join(labels) if is_short else share


def product_answer(selection: Selection, topics: Collection[Topic]) -> str:
    """Answers on these topics, or on all if there are none. It can be read without the card."""
    chosen, lines = selection.narrowed, []
    if not chosen.variants:
        if not selection.product.left_out:
            lines.append(_("I can't find %(product)s.") % {"product": selection.label})
        selection, topics = replace(selection, options={}), {*topics, Topic.OPTIONS}
        chosen = selection.product
    price = price_of(chosen)
    lines.append(f"{selection.label}: {price}" if price else selection.label)
    if not price and (Topic.PRICE in topics or not topics):
        lines.append(_("I don't have a price for it."))
    if chosen.description and (Topic.DETAILS in topics or not topics):
        lines.append(chosen.description)
    elif Topic.DETAILS in topics:
        lines.append(_("I don't have a description of it."))
    if set(topics) != {Topic.PRICE}:
        options = option_lists(chosen, 2 * MOST_LISTED)
        lines += [f"{name}: {values}" for name, values in options if name not in selection.options]
    lines += _stock_lines(selection)
    return "\n".join(filter(None, [*lines, chosen.url]))


def _stock_lines(selection: Selection) -> Iterator[str]:
    chosen = selection.narrowed
    counts = chosen.stock_counts
    if list(counts) == ["unknown"]:
        yield _("I don't know whether it is in stock.")
    elif len(counts) == 1:
        yield str(STOCK[next(iter(counts))])
    else:
        yield from (f"{label}: {which}" for label, which in stock_lists(chosen))
    if list(counts) == ["sold_out"]:
        yield _("I don't know if or when it will be back.")
        others = [each for each in selection.product.variants if each.availability == "in_stock"]
        least = min((differences(each, selection.options) for each in others), default=0)
        nearest = [each for each in others if differences(each, selection.options) == least]
        if nearest:
            yield f"{STOCK['in_stock']}: {_listing([each.label or each.sku for each in nearest])}"


def seen_products(state: State) -> list[ProductFact]:
    """Returns each product that the run found once, as it was seen with the most variants."""
    seen: dict[tuple[str, str], ProductFact] = {}
    for product in (each for found in state.facts(ProductList) for each in found.products):
        first = seen.setdefault((product.name, product.url), product)
        if len(product.variants) > len(first.variants):
            seen[product.name, product.url] = product
    return list(seen.values())


def products_discussed(state: State) -> list[Selection]:
    """Returns the products that the reply is about, and not those that were only fetched."""
    products, reply, language = seen_products(state), state.reply, state.goal.language
    if reply is None:
        return [Selection(each, {}) for each in products]
    if state.is_worded_by_model:
        return [] if state.proposal or state.effects else _used_by_model(products, state)
    selection = find_selection(reply.product, products, language)
    return [selection] if selection else []


def _used_by_model(products: Sequence[ProductFact], state: State) -> list[Selection]:
    assert state.reply
    text, goal = state.reply.text, state.goal
    figures = {value for each in figures_of(text, goal.language) for _kind, value in each.readings}
    items = [
        item for order in (*state.facts(OrderFact), *state.listed_orders) for item in order.items
    ]
    question = f"{goal.text}\n{goal.recalled_product}"
    used = []
    for product in products:
        said = read_about(product, text, goal.language)
        asked = read_about(product, question, goal.language)
        is_linked = bool(product.url) and product.url in text
        is_offered = is_linked or Topic.STOCK in said.topics
        # The name, the options and the price of what they bought may be from their order.
        if not any(item.name.startswith(product.name) for item in items):
            is_offered |= any(each.price in figures for each in product.variants)
            is_offered |= not state.reply.source and (
                bool(said.options) or said.described >= LEAST_DESCRIBED
            )
        rank = (said.has_noun, asked.name_words)
        if is_offered and (is_linked or said.has_noun or asked.has_noun):
            own = read_about(product, goal.text, goal.language).options
            is_certain = is_linked or said.has_whole_name
            used.append((is_certain, rank, Selection(product, own)))
    certain = [selection for is_certain, _rank, selection in used if is_certain]
    likeliest = sorted(used, key=lambda each: each[1], reverse=True)[:1]
    return certain[:MOST_CARDS] or [selection for *_, selection in likeliest]
