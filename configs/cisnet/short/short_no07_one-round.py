# Table 3, No. 7: one round of subtraction.
_base_ = ["short_full.py"]

model = dict(decode_head=dict(rounds=1))
