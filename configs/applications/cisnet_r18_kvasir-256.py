# Kvasir-SEG alone, split 80/20 by name, for a CPU.
_base_ = ["../cisnet/cisnet_r18_camo-256.py"]

# A polyp has no upright.
train_pipeline = _base_.train_pipeline
train_pipeline[2].update(prob=0.75, direction=["horizontal", "vertical", "diagonal"])

train_dataloader = dict(dataset=dict(sets=["Kvasir-SEG"], pipeline=train_pipeline))
test_dataloader = dict(dataset=dict(sets=["Kvasir-SEG"]))
test_evaluator = dict(measures=["meanDice", "meanIoU", "wF", "S", "maxE", "MAE"])
train_cfg = dict(max_epochs=30)
