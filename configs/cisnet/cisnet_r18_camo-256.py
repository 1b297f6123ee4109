# CAMO alone, in about 20 minutes on a laptop's CPU.
_base_ = [
    "../_base_/models/r18.py",
    "../_base_/datasets/camo_256.py",
    "../_base_/schedules/one_cycle_12e.py",
    "../_base_/default_runtime.py",
]

model = dict(
    decode_head=dict(
        type="CISNetHead",
        channels=64,
        # At its usual 224, VGG would cost more than the model.
        loss_decode=[dict(type="StructureLoss"), dict(type="LossNet", size=96)],
    )
)
optim_wrapper = dict(paramwise_cfg=dict(custom_keys=dict(backbone=dict(lr_mult=0.2))))
