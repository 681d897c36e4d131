"""Notices when a customer says that something has not reached them."""

import re

from agent.core.goal import Claim

NOT_RECEIVED = re.compile(
    r"(?:n['’]?t|\bnot|\bnever|\bnothing|\byet to)\s+(?:\w+\s+){0,2}?"
    r"(?:arriv|rec[ei]+v|get\b|got|come|came|show|turn|here|there\b|deliver|seen|have (?:it|them))"
    r"|\b(?:missing|stolen|no sign|nowhere|still waiting|no (?:parcel|package))"
    r"|\b(?:can(?:['’]?t|not) find (?:it|the p|my p))"
    r"|\b(?:belum|tidak|gak|nggak|tak)\s+(?:\w+\s+){0,2}?(?:sampai|tiba|datang|nyampe|\w*t?erima)"
    r"|\b(?:chưa|không|chua|khong)\s+(?:\w+\s+){0,2}?(?:nhận|đến|tới|thấy|nhan|thay)"
    r"|[没沒未]有?(?:收到|到|送到|拿到)",
    re.IGNORECASE,
)
SAID_TO_BE_DELIVERED = re.compile(
    r"\b(?:says?|said|shows?|showing|marked|claims?)\b.{0,40}\bdelivered|\bdelivered\b.{0,12}\bbut\b"
    r"|\b(?:sudah|telah|status\w*)\s+(?:terkirim|diterima)|đã giao|已(?:签收|簽收|送达|送達)",
    re.IGNORECASE,
)


def find_claims(text: str) -> tuple[Claim, ...]:
    if not NOT_RECEIVED.search(text):
        return ()
    return (Claim.DISPUTES_DELIVERY if SAID_TO_BE_DELIVERED.search(text) else Claim.NOT_RECEIVED,)
