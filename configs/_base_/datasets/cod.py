# The standard protocol: train on CAMO and COD10K, test on four sets, all stretched to a square.
#
# CODDataset reads with its own image and mask readers wherever a pipeline names the stock ones.
size = (704, 704)

train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadAnnotations"),
    dict(type="CentredResize", scale=size, keep_ratio=False),
    dict(type="PackSegInputs"),
]
test_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="Resize", scale=size, keep_ratio=False),
    dict(type="LoadAnnotations"),  # after Resize, so that the mask keeps its size
    dict(type="PackSegInputs"),
]
tta_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(
        type="TestTimeAug",
        transforms=[
            [dict(type="Resize", scale=(s, s), keep_ratio=False) for s in (544, 704, 864)],
            [dict(type="RandomFlip", prob=p, direction="horizontal") for p in (0.0, 1.0)],
            [dict(type="LoadAnnotations")],
            [dict(type="PackSegInputs")],
        ],
    ),
]

train_dataloader = dict(
    batch_size=4,
    num_workers=2,
    sampler=dict(type="DefaultSampler", shuffle=True),
    dataset=dict(
        type="CODDataset",
        data_root="data",
        sets=["CAMO", "COD10K"],
        split="train",
        pipeline=train_pipeline,
    ),
)
test_dataloader = dict(
    batch_size=1,
    num_workers=2,
    sampler=dict(type="DefaultSampler", shuffle=False),
    dataset=dict(
        type="CODDataset",
        data_root="data",
        sets=["CHAMELEON", "CAMO", "COD10K", "NC4K"],
        split="test",
        pipeline=test_pipeline,
    ),
)
test_evaluator = dict(type="CODMetric")
test_cfg = dict(type="TestLoop")
