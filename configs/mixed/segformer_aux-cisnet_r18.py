# CISNet as the auxiliary head of a stock one.
_base_ = ["segformer_r18.py"]

model = dict(
    auxiliary_head=dict(
        type="CISNetHead",
        in_channels=[64, 128, 256, 512],
        loss_decode=dict(type="StructureLoss", loss_weight=0.4),
    )
)
