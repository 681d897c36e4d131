"""Tells which of our languages a message is in, when the message shows it."""

import re
import unicodedata

# Each Traditional character is followed by its Simplified form. A character that both scripts
# use (后, 里, 台, 只) is no evidence, so it is left out.
_PAIRS = (
    "訂订單单貨货號号碼码這这個个們们嗎吗麼么為为說说話话請请問问謝谢時时間间還还沒没"
    "發发買买賣卖錢钱費费運运遞递郵邮換换轉转員员務务聯联絡络機机幫帮給给對对會会"
    "來来過过進进達达遲迟誤误錯错寫写變变態态狀状詢询蹤踪顯显簽签丟丢敗败東东壞坏"
    "質质價价優优銷销貴贵帳帐賬账戶户開开關关門门應应該该處处辦办實实現现經经專专業业"
    "產产網网頁页點点幾几長长國国際际內内區区縣县鄉乡鎮镇樓楼電电燈灯腦脑車车馬马氣气"
    "見见覺觉讓让認认證证識识記记計计設设許许評评試试語语讀读課课調调論论講讲訴诉議议"
    "護护資资購购貼贴負负責责賠赔償偿額额題题顏颜顧顾預预須须領领類类願愿項项順顺約约"
    "級级紅红線线結结統统維维編编總总續续綠绿紙纸細细終终組组納纳銀银鐘钟錄录鏈链鍵键"
    "與与從从無无兩两樣样種种學学當当將将嚴严難难歡欢愛爱聽听雙双邊边遠远連连選选適适"
    "遺遗擇择據据損损擔担報报場场塊块確确條条標标檢检權权數数壓压廠厂庫库廣广"
    "張张歸归舊旧滿满減减測测況况決决熱热爛烂環环畫画礙碍禮礼稅税筆笔節节簡简補补"
    "裝装褲裤襪袜規规視视親亲觀观險险隨随雖虽離离響响飛飞體体驗验麗丽齊齐華华萬万藍蓝"
    "蘋苹術术衛卫動动勞劳協协參参啟启嘗尝圖图圓圆夠够媽妈寶宝屬属師师帶带傳传僅仅備备"
    "傷伤億亿兒儿則则剛刚別别囉啰鑑鉴閱阅陽阳隊队輸输較较載载輕轻軟软驚惊讚赞"
)
SIMPLIFIED = dict(zip(_PAIRS[::2], _PAIRS[1::2], strict=True))
_ONLY_SIMPLIFIED = frozenset(SIMPLIFIED.values())
_ONLY_TRADITIONAL = frozenset(SIMPLIFIED) | set("裡裏後麵臺隻妳於週複復")

# Words that say something, as opposed to those that name a product or a street. Vietnamese is
# listed without its marks, which many customers leave out.
_WORDS = {
    "en": """i im ive my me you your we our it its is are was were am be been has have had does did
        do dont doesnt didnt cant wont isnt hasnt havent can could would will should not what whats
        where wheres when why how who which this that these there the and but with to about from
        please thanks thank hello yes want need like get got know tell talk speak help still yet
        just any order orders parcel package cancel return refund exchange change address track
        tracking delivery delivered shipping shipped arrived received human person someone sorry
        morning wrong broken late""",
    "id": """saya aku gue gw anda kamu kami kak kakak gan yang dan atau tapi dengan sama untuk buat
        dari ke di ini itu apa apakah mana dimana kemana kapan kenapa mengapa bagaimana gimana gmn
        berapa brp tidak tdk gak nggak ga gk bukan jangan belum blm sudah udah udh sdh mau ingin
        bisa boleh tolong mohon minta dong sih kok ya aja saja nya ada pesanan pesan orderan paket
        barang kirim dikirim pengiriman ongkir resi sampai nyampe tiba datang lacak cek batal
        batalkan batalin membatalkan alamat ganti ubah tukar retur uang dana kembali kembalikan
        pengembalian terima kasih makasih halo selamat pagi siang malam bicara ngomong orang
        manusia petugas hubungkan rusak salah maaf iya sy yg bantu""",
    "vi": """toi minh ban cua khong ko chua roi duoc dc muon giup voi nhe nha vay sao nao dau bao
        nhieu gio khi don hang giao nhan huy doi tra hoan tien dia chi xin chao cam gap vien nguoi
        noi chuyen kiem cho dang nay cai mua dat gui phi van thanh toan loi vui oi lai den co la
        pham thay hoi""",
}
_VOCABULARY = {language: frozenset(words.split()) for language, words in _WORDS.items()}
_FOREIGN = frozenset(
    """el los las mi es esta donde quiero pedido por para que una gracias hola le les je mon ma est
    ou pas une vous commande bonjour merci ich mein meine ist wo nicht und der das bitte danke
    bestellung meu minha onde nao quero obrigado il mio dove ordine sono grazie mijn waar niet het
    ik een bestelling ang ng ako po nasaan jag min ar och mitt""".split()  # noqa: SIM905
)
# Vietnamese syllables are so short that one alone may be a name or a word of another language.
_ENOUGH = {"en": 1, "id": 1, "vi": 2}
_JOINING = frozenset({"the", "and", "with", "to", "it", "am", "i", "di", "ke", "dan", "ga", "dana"})

_NOT_PROSE = re.compile(r"(?<![a-z0-9._+-])[a-z0-9._+-]+@[a-z0-9.-]+|https?://\S+|['’]")
_HAN = re.compile(r"[一-鿿]")
_KANA_OR_HANGUL = re.compile(r"[ぁ-ヿ가-힣]")
_CHINESE_PROSE = re.compile(
    r"[我你您妳吗嗎呢了的请請谢謝不没沒要想在哪么麼是有好退换換改查转轉]|取消|人工|客服|真人|订单|訂單|多少|多久"
)
_VIETNAMESE_LETTER = re.compile(r"[ăđơưĩũẠ-ỹ]")
_STREET = re.compile(r"\d[\w/-]*,?\s+(?:[^\W\d]+[ ,.]+){1,3}[^\W\d]+")
_MARKS = re.compile(r"[\u0300-\u036f]")


def detect_language(text: str) -> str | None:
    """One of en, id, vi, zh-hans, zh-hant, or zh for Chinese that fits both scripts."""
    text = unicodedata.normalize("NFKC", text)
    prose = _NOT_PROSE.sub("", text.lower())
    if _KANA_OR_HANGUL.search(prose):
        return None
    words = re.findall(r"\b[a-z]+\b", without_marks(prose))
    han = _HAN.findall(prose)
    if len(han) >= len(words) / 2 and _CHINESE_PROSE.search(prose):
        return _script(han)
    if _is_address(text) and not _VOCABULARY["en"] & set(words) - _JOINING:
        return None
    return _by_words(words, has_vietnamese_letter=bool(_VIETNAMESE_LETTER.search(prose)))


def without_marks(lower_case: str) -> str:
    return _MARKS.sub("", unicodedata.normalize("NFD", lower_case)).replace("đ", "d")


def _script(han: list[str]) -> str:
    lead = sum((each in _ONLY_SIMPLIFIED) - (each in _ONLY_TRADITIONAL) for each in han)
    return "zh" if lead == 0 else "zh-hans" if lead > 0 else "zh-hant"


def _is_address(text: str) -> bool:
    """A house number and then names, which in Vietnamese are ordinary words as well."""
    words = re.findall(r"\b[^\W\d]+", text)
    return bool(_STREET.match(text.strip())) and 2 * sum(map(str.istitle, words)) > len(words)


def _by_words(words: list[str], has_vietnamese_letter: bool) -> str | None:
    distinct = set(words)
    found = {language: distinct & known for language, known in _VOCABULARY.items()}
    found["id"] |= {word for word in distinct if re.sub("(nya|ku)$", "", word) in _VOCABULARY["id"]}
    scores = {language: len(each) for language, each in found.items()}
    scores["vi"] += has_vietnamese_letter or words[:2] == ["cam", "on"]
    best, second = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
    rival = max(scores[second], len(distinct & _FOREIGN))
    if scores[best] < _ENOUGH[best] or scores[best] <= rival or found[best] <= _JOINING:
        return None
    return best


def choose_language(text: str, kept: str) -> str:
    """A conversation keeps its language, unless the customer clearly writes in another.

    English takes a whole sentence: "ok" and "thank you" turn up in every language.
    """
    heard = detect_language(text)
    if heard == "zh":  # the same in both scripts
        heard = kept if kept.startswith("zh") else "zh-hans"
    is_sentence = len(text.split()) >= 4
    if heard and (heard != "en" or is_sentence):
        return heard
    return kept or "en"
