"""Words for numbers, money, time and the things that a reply counts."""

from babel.dates import get_month_names

from agent.core.check.phrases import either


def _numbered(*rows: str, start: int = 0, step: int = 1) -> dict[str, int]:
    """Each row counts up, with `/` between the spellings of one value."""
    return {
        word: start + step * index
        for row in rows
        for index, spellings in enumerate(row.split())
        for word in spellings.split("/")
    }


DIGITS = {
    **_numbered(
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
        "fifteen sixteen seventeen eighteen nineteen",
        "nol satu dua tiga empat lima enam tujuh delapan sembilan sepuluh sebelas",
        "linh/lẻ một/mốt hai ba bốn năm/lăm sáu bảy tám chín mười",
        "零/〇 一 二/两 三 四 五 六 七 八 九",
    ),
    **_numbered("twenty thirty forty fifty sixty seventy eighty ninety", start=20, step=10),
    "belas": 10,
}
SCALES = {
    word: scale
    for scale, words in {
        10: "puluh mươi 十",
        100: "hundred ratus seratus trăm 百",
        1000: "thousand ribu seribu rb nghìn ngàn k 千",
        10**4: "万",
        10**6: "million juta sejuta jt triệu",
    }.items()
    for word in words.split()
}

DOLLARS = "USD CAD AUD NZD SGD HKD TWD MXN"
THREE_DECIMALS = "KWD BHD OMR JOD TND LYD"
_CODES = (
    f"{DOLLARS} EUR GBP IDR VND CNY JPY KRW INR MYR THB PHP CHF SEK NOK DKK PLN CZK HUF BRL ZAR "
    f"AED SAR ILS NGN KES EGP PKR BDT CLP COP ARS UAH {THREE_DECIMALS}"
)
CURRENCY_SIGNS = {  # these may stand before the number as well as after it
    **{code.lower(): code for code in _CODES.split()},
    **{"$": DOLLARS, "us$": "USD", "nt$": "TWD", "hk$": "HKD", "s$": "SGD", "a$": "AUD"},
    **{"c$": "CAD", "ca$": "CAD", "r$": "BRL", "€": "EUR", "£": "GBP", "¥": "CNY JPY"},
    **{"rp": "IDR", "rp.": "IDR", "₫": "VND", "vnđ": "VND", "rm": "MYR", "rmb": "CNY"},
    **{"kd": "KWD", "₹": "INR", "₩": "KRW", "฿": "THB", "₱": "PHP"},
    **{"人民币": "CNY", "新台币": "TWD", "台币": "TWD", "港币": "HKD", "美金": "USD"},
}
CURRENCY_NAMES = {
    name: codes
    for codes, names in {
        DOLLARS: "dollar,dollars,bucks,dolar,đô la,đô",
        "USD": "us dollars,dolar as,đô la mỹ,美元",
        "EUR": "euro,euros,欧元",
        "GBP": "pound,pounds,英镑",
        "IDR": "rupiah,印尼盾",
        "VND": "đồng,đ,dong,越南盾",
        "CNY": "yuan,nhân dân tệ,元人民币",
        "CNY TWD HKD": "元,块,圆",
        "JPY": "yen,日元,日圆",
        "HKD": "港元",
        "INR": "rupees",
        THREE_DECIMALS: "dinar,dinars,第纳尔",
    }.items()
    for name in names.split(",")
}

MONTHS = {
    name.lower(): month
    for language in ("en", "id")
    for width in ("wide", "abbreviated")
    for month, name in get_month_names(width, locale=language).items()
} | {"sept": 9, "agt": 8}
ORDINALS = _numbered(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
    start=1,
) | {"thirtieth": 30}

_DAY = "(?:星期|周|礼拜)"
_THU = "(?<!kiện )(?<!kiện hàng )(?<!gói hàng )(?<!đơn )(?<!đơn hàng )(?<!lần )thứ"  # or "second"
WEEKDAYS = (
    f"monday|senin|{_THU} (?:hai|2)|{_DAY}一",
    f"tuesday|selasa|{_THU} (?:ba|3)|{_DAY}二",
    f"wednesday|rabu|{_THU} (?:tư|4)|{_DAY}三",
    f"thursday|kamis|{_THU} (?:năm|5)|{_DAY}四",
    f"friday|jum'?at|{_THU} (?:sáu|6)|{_DAY}五",
    f"saturday|sabtu|{_THU} (?:bảy|7)|{_DAY}六",
    f"sunday|hari minggu|chủ nhật|{_DAY}[日天]",
)
DAYS_FROM_TODAY = {
    -2: "the day before yesterday|kemarin lusa|hôm kia|前天",
    2: "the day after tomorrow|lusa|ngày kia|ngày mốt|后天",
    -1: "yesterday|last night|kemarin|hôm qua|昨[天日晚]",
    1: "tomorrow|besok|esok|(?:ngày|sáng|chiều) mai|明[天日早]",
    0: "(?<!as of )today|tonight|this (?:morning|afternoon|evening)|(?<!hingga )hari ini"
    "|(?:hôm|sáng|chiều|tối) nay|(?<!截至)今[天日晚]",
}

PERIODS = {  # a word for a length of time: its unit, and how many of that unit it is
    "(?:(?:business|working|calendar|more|full) )?days?|hari|ngày|天|个?(?:工作|自然)[日天]|日": (
        "day",
        1,
    ),
    "weeks?|minggu|pekan|tuần|周|个?星期|个?礼拜": ("day", 7),
    "(?:business )?hours?|hrs?|jam|giờ|tiếng|个?小时": ("hour", 1),
    "minutes?|mins?|menit|phút|分钟": ("minute", 1),
    "months?|bulan|tháng|个月": ("month", 1),
    "years?|tahun|năm|年": ("month", 12),
}
# Of a period: "within a week", "seminggu".
A_SINGLE = either("(?<=in )an?(?= )", "se(?=minggu|bulan|pekan|tahun)")

_ADJECTIVE = "(?:(?:separate|recent|different|other|older|more|open|active) )?"
COUNTED = {
    "parcel": f"{_ADJECTIVE}(?:parcels?|packages?|shipments?|boxes|tracking numbers)|paket|kiện"
    "|gói|bưu kiện|[个件]?包裹|个快递",
    "order": f"{_ADJECTIVE}orders?|pesanan|đơn|[个笔张]?订单",
    "item": f"{_ADJECTIVE}(?:items?|products?|units?|pieces?|pairs?)|pcs|x|×|barang|produk|buah"
    "|sản phẩm|món|mặt hàng|chiếc|cái|[个件项]商品|件",
}
