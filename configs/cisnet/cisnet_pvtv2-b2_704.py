# The paper's recipe.
_base_ = [
    "../_base_/models/pvtv2-b2.py",
    "../_base_/datasets/cod.py",
    "../_base_/schedules/adamw_100e.py",
    "../_base_/default_runtime.py",
]

model = dict(
    recompute=3,  # saves memory; 0 is faster where that is no concern
    decode_head=dict(
        type="CISNetHead",
        channels=64,
        loss_decode=[dict(type="StructureLoss"), dict(type="LossNet", loss_weight=0.1)],
    ),
)
