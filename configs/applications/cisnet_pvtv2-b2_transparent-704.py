# Transparent objects (the paper's Section 5.3): Trans10K's things and stuff as one class.
_base_ = ["../cisnet/cisnet_pvtv2-b2_704.py"]

train_dataloader = dict(dataset=dict(sets=["Trans10K"]))
test_dataloader = dict(dataset=dict(sets=["Trans10K-easy", "Trans10K-hard"]))
test_evaluator = dict(measures=["IoU50", "Acc50", "MAE", "BER50"])
