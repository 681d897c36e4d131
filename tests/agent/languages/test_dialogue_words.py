"""Each pack's dialogue words. The answers are model-written, with `|` between them."""

import re

import pytest

from agent.core.goal import Intent, Request
from agent.deciders.reading.consent import Consent, read_consent

CANCEL = Request(Intent.CANCEL_ORDER, "", ("125",))

YESES = {
    "id": """ya | iya | iya kak | Ya, benar | betul min | oke | ok kak makasih | setuju | lanjutkan
    iya kak batalkan saja | batalin aja kak | Ya, tolong dibatalkan | iyaa | yoi | boleh kak | sip
    Iya, saya salah pesan | iya bener | ya saya yakin | Silakan | konfirmasi | iya cancel aja gan
    Ya, batalkan pesanan 125 | iya kak, udah gak butuh lagi | baik, mohon diproses ya""",
    "vi": """có | vâng | ừ | được | đúng rồi | đồng ý | xác nhận | dong y | vang a | Dạ vâng ạ | dạ
    ok shop | oke nha | Có, hủy giúp mình nhé | huỷ đi | dung roi shop | Vâng, tôi đặt nhầm | ừm
    hủy đơn 125 giúp em ạ | chính xác | uk | đúng vậy, cảm ơn shop | dạ có | chắc chắn rồi
    ok huy giup minh, minh khong can nua""",
    "zh-hans": """是 | 是的 | 对 | 好的 | 可以 | 确认 | 确定 | 同意 | 嗯嗯 | 好的，取消吧 | 行 | 没问题
    是的，我买错了 | 对的，谢谢 | 麻烦帮我取消 | 确认取消订单125 | 好滴 | 没错 | 要取消 | 取消吧
    是的，不想要了 | 好的亲 | 请取消，谢谢 | 嗯，拍错了 | 是的，麻烦你了""",
    "zh-hant": """是的 | 對 | 對的 | 確認 | 確定 | 好喔 | 好啊 | 沒問題 | 沒錯 | 對啊，麻煩了 | 係 | 係呀
    好的，請幫我取消 | 確定取消 | 是的，我訂錯了 | 冇問題 | 好呀，唔該 | 可以，謝謝 | 恩 | 要 | 好哦
    麻煩幫我取消訂單，謝謝 | 係，唔該幫我取消 | 對，重複下單了 | OK的""",
    "es": """sí | si | Sí, por favor | si porfa | claro | claro que sí | dale | vale | de acuerdo | sip
    Sí, lo pedí por error | confirmo | adelante | sí, cancélalo | si cancelalo gracias | correcto
    Sí, quiero cancelar el pedido 125 | por supuesto | siii | está bien | así es | sí, gracias
    Sí, ya no lo necesito | ok, procede | sí, estoy segura""",
    "de": """ja | ja bitte | Ja, gerne | jawohl | jo | genau | ja genau | richtig | einverstanden | klar
    Ja, bitte stornieren | ja danke | bestätigt | ich bestätige | mach das | passt | in Ordnung | jep
    Ja, ich habe aus Versehen bestellt | Ja, stornieren Sie die Bestellung 125 | auf jeden Fall
    ja, das ist richtig | Ja, brauche ich nicht mehr | okay, machen Sie das bitte | ja, bin sicher""",
    "fr": """oui | oui merci | Oui, s'il vous plaît | ouais | oui svp | d'accord | je confirme | ok merci
    bien sûr | tout à fait | allez-y | vas-y | exactement | c'est ça | oui, annulez-la | ça marche
    Oui, je l'ai commandé par erreur | oui je veux annuler ma commande | parfait | ouii | volontiers
    Oui, je confirme l'annulation | oui c'est bon | Oui, je n'en ai plus besoin | oui, j'en suis sûre""",
    "pt": """sim | Sim, por favor | pode cancelar | pode sim | isso | isso mesmo | claro | confirmo | ss
    sim, obrigada | com certeza | beleza | tá bom | pode ser | Sim, comprei por engano | quero sim
    sim, cancele a encomenda, se faz favor | está bem | exato | certo | cancela aí pfv | simm
    Sim, quero cancelar o pedido 125 | sim, já não preciso | força, pode avançar""",
}
NOES = {
    "id": """tidak | nggak | gak jadi | jangan dibatalkan | tidak, terima kasih | ga usah kak | biarkan
    jangan ya kak""",
    "vi": "không | khong | thôi | đừng hủy | giữ nguyên | dạ không ạ | ko cần đâu | k | thôi khỏi",
    "zh-hans": "不 | 不用了 | 不要取消 | 算了 | 先不取消了 | 不用了，谢谢 | 否 | 保持不变 | 别取消",
    "zh-hant": "不用了，謝謝 | 唔使喇 | 唔好取消 | 保持不變 | 先不要 | 不是",
    "es": "no | no gracias | ya no | no lo canceles | mejor no | déjalo así | no quiero cancelarlo",
    "de": "nein | nein danke | nö | bitte nicht stornieren | doch nicht | schon gut | lieber nicht",
    "fr": "non | non merci | n'annulez pas | annule pas | laissez tomber | non c'est bon | surtout pas",
    "pt": "não | nao obrigado | cancela não | quero não | deixa pra lá | pode deixar | não precisa",
}
NEITHER = {
    "id": """terima kasih | makasih ya kak | bisa dibatalkan | apakah sudah dibatalkan | nanti ya | yah
    iya tapi mugnya saja | ya kalau gratis | batal gak ya | tunggu dulu | lanjutkan pesanan | oh ya
    iya, eh bukan yang itu | batalkan besok saja | boleh dibatalkan | ya sudah | ya, pesanan 128""",
    "vi": """cảm ơn | dạ cảm ơn shop | hủy được không | huy duoc ko | có mất phí không | dung | dung huy
    để mai hủy | chỉ hủy cái cốc thôi | nếu miễn phí thì hủy | khoan đã | hủy rồi à | đúng không
    xác nhận đơn hàng | ok cho minh chut | có, nhưng đơn 128 | hủy chưa | huy a""",
    "zh-hans": """谢谢 | 可以取消吗 | 取消了吗 | 是不是取消 | 要是取消 | 好的，等一下 | 只取消杯子 | 明天再取消
    如果免费就取消 | 确认一下 | 是吧 | 你好 | 对了 | 好了 | 确认订单 | 我还要 | 不要了 | 可不可以取消""",
    "zh-hant": """謝謝 | 唔該 | 係咪取消 | 可以取消嗎 | 等陣先 | 我再想想 | 好的，但是只要杯子 | 確定嗎 | 取消咗未
    要不要取消 | 對不對 | 得唔得 | 係咩 | 好像是 | 聽日先取消 | 請確認 | 是喔 | 對，是128 | 取消的話""",
    "es": """gracias | si es gratis | si tarda mucho | cancélalo si llega tarde | sí, pero solo la taza
    puedo cancelarlo | se puede cancelar | mañana | sí, espera | así está bien | ya | ja ja | si cancelo
    sí, quiero el pedido | confirmo el pedido | gracias y saludos | sí, el 128 | ya lo cancele""",
    "de": """danke | kann ich stornieren | ist das richtig | ja, aber nur die Tasse | ja, wenn es geht
    später | ja, morgen | na ja | passt schon | passt so | alles gut | Moment | wie bitte | ja was
    ja, ich will die Bestellung | Bestellung bestätigen | ja, die 128 | jein""",
    "fr": """merci | c'est bon | c'est bon merci | est-ce que je peux annuler | si c'est gratuit | ça va
    oui mais seulement la tasse | oui si possible | demain | attendez | peut-être | je peux annuler
    je confirme ma commande | oui, la 128 | annuler l'annulation | oui je la veux | ça ira | oui et non""",
    "pt": """obrigado | valeu | posso cancelar | se for grátis | sim, mas só a caneca | amanhã | peraí
    tá bom assim | já cancelou | ja | kk | quero o pedido | confirmo a encomenda | sim, o 128 | pois não
    será que cancela | tem como cancelar | cancela se atrasar""",
}


def split(listing):
    return [each.strip() for each in re.split(r"[|\n]", listing)]
