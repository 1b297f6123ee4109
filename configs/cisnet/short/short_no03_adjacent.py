# Table 2, No. 3: neighbouring levels.
_base_ = ["short_full.py"]

model = dict(decode_head=dict(pairing="adjacent"))
