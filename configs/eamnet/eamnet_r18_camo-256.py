# CISNet's short recipe, with EAMNet's head and loss.
_base_ = ["../cisnet/cisnet_r18_camo-256.py"]

model = dict(decode_head=dict(type="EAMNetHead", loss_decode=[dict(type="StructureLoss")]))
