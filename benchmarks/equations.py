"""The papers' equations, one by one, with a module's weights.

They are the tests' oracle and the benchmarks' baseline.
"""

import torch
from torch.nn import functional as F

sigmoid, relu = torch.sigmoid, torch.relu


def join(*tensors):
    return torch.cat(tensors, dim=1)


def U(x, like, corners=False):
    return F.interpolate(x, like.shape[2:], mode="bilinear", align_corners=corners)


def Conv(layer, x, kernel, dilation=1):
    assert layer.weight.shape[2:] == (kernel if isinstance(kernel, tuple) else (kernel, kernel))
    return F.conv2d(x, layer.weight, layer.bias, padding="same", dilation=dilation)


def BN(layer, x):
    statistics = (None, None) if layer.training else (layer.running_mean, layer.running_var)
    return F.batch_norm(x, *statistics, layer.weight, layer.bias, layer.training)


def LN(layer, x):
    pixels = x.permute(0, 2, 3, 1)
    return (
        F.layer_norm(pixels, x.shape[1:2], layer.weight, layer.bias)
        .permute(0, 3, 1, 2)
        .contiguous()
    )


def CB(block, x, kernel=3, dilation=1):
    assert block.conv.bias is None
    return BN(block.bn, Conv(block.conv, x, kernel, dilation))


def CBR(block, x, kernel=3):
    return relu(CB(block, x, kernel))


STRIPS = [(1, 3), (3, 1), (1, 5), (5, 1)]


def Sub(unit, high, low, kernels=STRIPS):
    total = abs(U(high, low) - low)
    for K, k in zip(unit.branches, kernels, strict=True):
        total = total + abs(U(Conv(K, high, k), low) - Conv(K, low, k))
    return CBR(unit.fuse, total)


def CIS(m, E1, E2, E3, E4, kernels=STRIPS, adjacent=False, one_round=False):
    def sub(name, high, low):
        return Sub(m.units[name], high, low, kernels)

    F43 = sub("43", E4, E3)
    F42 = sub("42", E3 if adjacent else E4, E2)
    F41 = sub("41", E2 if adjacent else E4, E1)
    F32 = F31 = F21 = 0
    if not one_round:
        F32 = sub("32", F43, F42)
        F31 = sub("31", F42 if adjacent else F43, F41)
        F21 = sub("21", F32, F31)
    return CBR(m.merge[0], F41 + F31 + F21), CBR(m.merge[1], F42 + F32), CBR(m.merge[2], F43)


def EGA(m, X, L, heads=8):
    def R(r, t):
        return Conv(r.row, t, (1, 5)) + Conv(r.column, t, (5, 1)) + Conv(r.square, t, 3)

    def cut(t):
        return t.reshape(len(t), heads, t.shape[1] // heads, -1)

    def unit(t):
        return t / t.norm(dim=3, keepdim=True)

    x = LN(m.guide_norm, U(X, L))
    Q, V = R(m.query, x), R(m.value, LN(m.level_norm, L))
    K = Conv(m.key, join(Q, x), 1)
    A = (m.temperature * unit(cut(Q)) @ unit(cut(K)).transpose(2, 3)).softmax(dim=3)
    return (A @ cut(V)).reshape(L.shape) + L


def CISNet(head, levels, add=False, heads=8, **variant):
    E = [CBR(block, x, 1) for block, x in zip(head.reduce, levels, strict=True)]
    L, X = CIS(head.cis, *E, **variant), E[3]
    for i in (2, 1, 0):
        X = (
            CBR(head.refine[i].fuse, U(X, L[i]) + L[i])
            if add
            else EGA(head.refine[i], X, L[i], heads)
        )
    return Conv(head.conv_seg, X, 3)


def SEA(m, e, E, S):
    a = CBR(m.fine.feature, e)
    u = a + CBR(m.fine.mix, a * CBR(m.fine.guide, U(S, e, True)))
    b = CBR(m.coarse.feature, E)
    v = b + CBR(m.coarse.mix, b * CBR(m.coarse.guide, S))
    return CB(m.fuse[1], CBR(m.fuse[0], join(u, CB(m.lift, U(v, e, True), 1))))


def EIA(m, s, S, E):
    def Linear(layer, x):
        return F.conv2d(x, layer.weight[:, :, None, None], layer.bias)

    p, q = CBR(m.fine, s), CBR(m.coarse, S)
    m1 = relu(p * U(CB(m.coarse_mirror, q), p))
    m2 = relu(U(q, p) * CB(m.fine_mirror, p))
    z = CB(m.inject[1], CB(m.inject[0], join(m1, m2, E)))
    r0 = CB(m.scales[0], z)
    r1 = CB(m.scales[1][1], CB(m.scales[1][0], z), dilation=3)
    r2 = CB(m.scales[2][1], CB(m.scales[2][0], z), dilation=5)
    y = relu(CB(m.gather[1], CB(m.gather[0], join(r0, r1, r2))) + CB(m.skip, z))
    n = ((y**2).sum((2, 3), keepdim=True) + 1e-5).sqrt()
    g = Linear(m.gate[3], relu(LN(m.gate[1], Linear(m.gate[0], n))))
    return CB(m.out, y * (1 + g))


def GCA(m, D, X):
    def N(n, x, kernel):
        return BN(n[4], Conv(n[3], relu(BN(n[1], Conv(n[0], x, kernel))), kernel))

    h, g = U(Conv(m.squeeze, X, 1), D), m.gate
    G = sigmoid(BN(g[4], Conv(g[3], relu(Conv(g[1], BN(g[0], join(D, h)), 1)), 1)))
    D = Conv(m.project, D * (1 + G), 1)
    T = N(m.body, D, 3)
    return D + T * sigmoid(N(m.local, T, 1) + N(m.pooled, T.mean((2, 3), keepdim=True), 1))


def EAMNet(head, levels, mask_gca=True, edge_gca=True):
    """The mask logits P_1..P_3 and the edge logits Q_1..Q_3, before they are resized."""
    s = {i + 1: CB(head.mask_reduce[i], f, 1) for i, f in enumerate(levels)}
    e = {i + 1: CB(head.edge_reduce[i], f, 1) for i, f in enumerate(levels)}
    S, E, Ds, De = {4: s[4]}, {4: e[4]}, s[1], e[1]
    for i in (3, 2, 1):
        Ds = GCA(head.mask_gca[i - 1], Ds, S[i + 1]) if mask_gca else Ds
        De = GCA(head.edge_gca[i - 1], De, E[i + 1]) if edge_gca else De
        E[i] = SEA(head.sea[i - 1], e[i] if i > 1 else De, E[i + 1], S[i + 1])
        S[i] = EIA(head.eia[i - 1], s[i] if i > 1 else Ds, S[i + 1], E[i])
    P = [Conv(layer, S[i + 1], 1) for i, layer in enumerate([head.conv_seg, *head.side_seg])]
    return P, [Conv(layer, E[i + 1], 1) for i, layer in enumerate(head.edge_seg)]


def structure_loss(P, M, weighted_bce=True):
    def total(x):
        return x.sum((1, 2, 3))

    p = sigmoid(P)
    w = 1 + 5 * abs(F.avg_pool2d(F.pad(M, [15] * 4), 31, stride=1) - M)
    bce = -(M * F.logsigmoid(P) + (1 - M) * F.logsigmoid(-P))
    wbce = total(w * bce) / total(w) if weighted_bce else bce.mean()
    inter, both = total(w * p * M), total(w * (p + M))
    return (wbce + 1 - (inter + 1) / (both - inter + 1)).mean()


def edge_loss(Q, M, k=3):
    Me = F.max_pool2d(M, k, 1, k // 2) + F.max_pool2d(-M, k, 1, k // 2)
    x, over = sigmoid(Q), (1, 2, 3)
    return (1 - (2 * (x * Me).sum(over) + 1) / ((x**2).sum(over) + (Me**2).sum(over) + 1)).mean()


def vgg_features(weights, x, size):
    mean, std = x.new_tensor([0.485, 0.456, 0.406]), x.new_tensor([0.229, 0.224, 0.225])
    x = (x.repeat(1, 3, 1, 1) - mean[:, None, None]) / std[:, None, None]
    x = F.interpolate(x, (size, size), mode="bilinear", align_corners=False)
    for block in ([0, 2], [5, 7], [10, 12, 14], [17, 19, 21]):
        for i in block:
            w, b = (weights[f"features.{i}.{kind}"].to(x) for kind in ("weight", "bias"))
            x = relu(F.conv2d(x, w, b, padding=1))
        yield x
        x = F.max_pool2d(x, 2)
