# What all the models share. Each adds its backbone and its heads.
model = dict(
    type="CODSegmentor",  # in bfloat16 where the hardware has it, unless precision="float32"
    data_preprocessor=dict(
        type="CODDataPreProcessor",
        mean=[123.675, 116.28, 103.53],
        std=[58.395, 57.12, 57.375],
        bgr_to_rgb=True,
        size_divisor=1,  # pads a batch to its largest image
    ),
    train_cfg=dict(),
    test_cfg=dict(mode="whole"),
)
