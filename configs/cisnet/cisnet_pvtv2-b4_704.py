_base_ = ["cisnet_pvtv2-b2_704.py"]

model = dict(backbone=dict(model_name="pvt_v2_b4"))
