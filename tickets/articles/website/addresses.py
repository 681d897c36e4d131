"""Cleans web addresses, and tells from an address what kind of page it leads to."""

import re
import unicodedata
from urllib.parse import unquote, urljoin, urlsplit

import httpx2

from config.lib.text_files import Unreadable

LONGEST = 500
HOST = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*\.?|[0-9a-f:.]+")
TRACKING = re.compile(r"(utm_\w+|fbclid|gclid|msclkid|srsltid|mc_[ce]id|_ga|_pos|_sid|_ss)=")

PRODUCT = "Product pages"
LISTING = "Collections, categories and search pages"
ACCOUNT = "Cart, checkout and account pages"
BLOG = "Blog posts and news, which go out of date"
NOT_A_PAGE = "Files that are not web pages, such as PDFs"

# Whole parts of a path. The first that a path has decides, so /help/products/ is help.
SECTIONS = {
    PRODUCT: "product products product-page p dp item items listing produkt produkte produit "
    "produits producto productos produto produtos produk san-pham",
    LISTING: "collection collections category categories product-category product-tag catalog c "
    "brand brands tag tags author search produkt-kategorie categorie-produit categoria-producto",
    ACCOUNT: "cart basket checkout checkouts account accounts my-account customer login signin "
    "sign-in logout register password wishlist admin wp-admin wp-login authentication maintenance "
    "warenkorb kasse mein-konto panier mon-compte carrito mi-cuenta carrinho minha-conta",
    BLOG: "blog blogs news post posts journal press",
}
KIND_OF = {name: kind for kind, names in SECTIONS.items() for name in names.split()}
HELP_SECTION = re.compile(
    r"help(-?cent(er|re))?|support|faqs?|hc|kb|knowledge-?base|docs|polic(y|ies)|customer-service"
    r"|hilfe|aide|ayuda|ajuda|bantuan|ho-tro"
)
# These only decide what is read first, and which links are followed. Accents have been removed.
HELP_WORDS = re.compile(
    rf"\b({HELP_SECTION.pattern}|about|care|agb|cgv|legal)\b"
    r"|\b(question|ship|deliver|return|refund|exchang|cancel|warrant|guarantee|payment|siz(e|ing)"
    r"|contact|terms|privacy|track|versand|liefer|ruck|rueck|retour|widerruf|zahlung|kontakt|garant"
    r"|livraison|rembours|paiement|envio|entrega|devoluc|reembols|pago|pagamento|pregunta|pergunta"
    r"|politi|troca|pengiriman|pengembalian|kebijakan|chinh sach|giao hang|[dđ]oi tra|bao hanh)"
    r"|帮助|幫助|常见问题|常見問題|退[货貨款换換]|配送|[运運][费費送]|政策|保[修固]"
)
FILE = re.compile(r"\.(pdf|jpe?g|png|gif|webp|svg|mp4|zip|docx?|xlsx?|css|js|json|atom|md)$", re.I)
DATED = re.compile(r"/20\d\d/\d\d/")
SHOP_SITEMAP = re.compile(r"\b(products?|collections?|categor(y|ies)|brands?|tags?|authors?)\b")


def typed_address(text: str) -> str:
    """Checks an address that someone typed. One with no scheme is returned without one."""
    text = text.strip()
    has_scheme = "://" in text.partition("?")[0]
    url = "" if re.search(r"\s", text) else absolute(text if has_scheme else f"https://{text}")
    if not url:
        raise Unreadable(
            "Enter an address such as shop.example or https://shop.example/returns, "
            f"of up to {LONGEST} characters and with no login in it."
        )
    return url if has_scheme else url.removeprefix("https://")


def absolute(link: str, base: str = "") -> str:
    """Returns a link's http(s) address without its fragment and tracking codes, or else ""."""
    try:
        url = httpx2.URL(urljoin(base, link.strip()))
        if url.scheme not in ("http", "https") or url.userinfo or not 0 <= (url.port or 0) < 2**16:
            return ""
        if not HOST.fullmatch(url.raw_host.decode()):
            return ""
    except (httpx2.InvalidURL, ValueError):
        return ""
    path, _, query = url.raw_path.decode().partition("?")
    query = "&".join(part for part in query.split("&") if not TRACKING.match(part))
    host = url.netloc.decode().removesuffix(":443" if url.scheme == "https" else ":80")
    address = f"{url.scheme}://{host}{path}{'?' if query else ''}{query}"
    return address if len(address) <= LONGEST else ""


def with_scheme(address: str) -> str:
    return address if address.startswith(("http://", "https://")) else f"https://{address}"


def site_of(url: str) -> str:
    """Returns the host and any port. `www.` and the scheme make no other site."""
    return urlsplit(with_scheme(url)).netloc.removeprefix("www.")


def page_key(url: str) -> str:
    """Returns a text that is equal for the usual spellings of one page's address."""
    parts = urlsplit(with_scheme(url))
    path = re.sub(r"%[0-9a-f]{2}", lambda code: code[0].upper(), parts.path, flags=re.I)
    path = re.sub(r"/(index\.(html?|php))?$", "", path)
    return f"{site_of(url)}{path}{'?' if parts.query else ''}{parts.query}"


def is_home(url: str) -> bool:
    return page_key(url) == site_of(url)


def shop_section(url: str) -> str:
    """Returns the kind of page, if its address shows that it is no help page, or else ""."""
    path = unquote(urlsplit(url).path).lower()
    if FILE.search(path):
        return NOT_A_PAGE
    if is_help_site(url):
        return ""
    names = [name.partition(".")[0] for name in path.split("/") if name]
    for name, following in zip(names, [*names[1:], ""], strict=False):
        is_help_blog = KIND_OF.get(name) == BLOG and HELP_SECTION.fullmatch(following)
        if is_help_blog or HELP_SECTION.fullmatch(name):
            return ""
        if name in KIND_OF and (following or len(name) > 1):
            is_in_collection = KIND_OF[name] == LISTING and "products" in names
            return PRODUCT if is_in_collection else KIND_OF[name]
    if names[-1:] in (["shop"], ["store"]):
        return LISTING
    return BLOG if DATED.search(path) else ""


def is_help_site(url: str) -> bool:
    return bool(HELP_SECTION.fullmatch(site_of(url).partition(".")[0]))


def looks_like_help(url: str, label: str = "") -> bool:
    return is_help_site(url) or bool(HELP_WORDS.search(f"{_words(url)} {_plain(label)}"))


def is_shop_sitemap(url: str) -> bool:
    """Whether a sitemap's name says that it lists only products or collections."""
    name = _words(url, last_part=True)
    return (
        bool(SHOP_SITEMAP.search(name)) and not looks_like_help(url) and "page" not in name.split()
    )


def is_blog_sitemap(url: str) -> bool:
    """WordPress's posts look like its pages, and only their sitemap's name tells them apart."""
    return "post" in _words(url, last_part=True).split() and not is_help_site(url)


def _words(url: str, *, last_part: bool = False) -> str:
    parts = urlsplit(url)
    path = parts.path.rpartition("/")[2] if last_part else parts.path
    return _plain(unquote(f"{path} {parts.query}"))


def _plain(text: str) -> str:
    letters = (
        c for c in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(c)
    )
    return re.sub(r"[\W_]+", " ", "".join(letters))
