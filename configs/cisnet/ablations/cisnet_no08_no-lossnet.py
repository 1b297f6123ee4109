# Table 3, No. 8: no LossNet.
_base_ = ["../cisnet_pvtv2-b2_704.py"]

model = dict(decode_head=dict(loss_decode=[dict(type="StructureLoss")]))
