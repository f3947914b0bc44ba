"""The inner loops of MS-SSIM.

Rows keep their channels interleaved, so a pixel's neighbour is 3 values away and every loop is
contiguous. Each output row is filtered down the columns, then along itself while it is still in
the L1 cache, and reduced at once: no full-size intermediate is written.
"""

import numpy as np

from auditkit.transforms.compiled import Array, fast_kernel

TAPS = 11
_BELL = np.exp(-((np.arange(TAPS) - TAPS // 2) ** 2) / (2 * 1.5**2))
WINDOW = (_BELL / _BELL.sum()).astype(np.float32)
C1 = (0.01 * 255) ** 2
C2 = (0.03 * 255) ** 2
MARGIN = 3 * (TAPS - 1)


@fast_kernel
def _filtered_shape(rows: Array) -> tuple[int, int]:
    # As in pytorch-msssim, an axis shorter than the window is left unfiltered.
    height, width = rows.shape
    return (height - TAPS + 1 if height >= TAPS else height), (width - MARGIN if width > MARGIN else width)


@fast_kernel
def _filter_down(x: Array, y: Array, top: int, mean: Array, square: Array, cross: Array) -> None:
    """The window's sums of y, y*y and x*y over the rows from `top`."""
    if len(x) < TAPS:
        for j in range(x.shape[1]):
            mean[j] = y[top, j]
            square[j] = mean[j] * mean[j]
            cross[j] = mean[j] * np.float32(x[top, j])
        return
    xs, ys = x[top : top + TAPS], y[top : top + TAPS]
    for j in range(x.shape[1]):
        sum_y = sum_yy = sum_xy = np.float32(0)
        for k in range(TAPS):
            value = np.float32(ys[k, j])
            weighted = WINDOW[k] * value
            sum_y += weighted
            sum_yy += weighted * value
            sum_xy += weighted * np.float32(xs[k, j])
        mean[j], square[j], cross[j] = sum_y, sum_yy, sum_xy


@fast_kernel
def _filter_along(row: Array, out: Array) -> None:
    if len(row) == len(out):
        for j in range(len(out)):
            out[j] = row[j]
        return
    for j in range(len(out)):
        total = np.float32(0)
        for k in range(TAPS):
            total += WINDOW[k] * row[j + 3 * k]
        out[j] = total


@fast_kernel
def _row_moments(x: Array, top: int, down: Array, mean: Array, variance: Array) -> None:
    _filter_down(x, x, top, down[0], down[1], down[2])
    _filter_along(down[0], mean)
    _filter_along(down[1], variance)
    for j in range(len(mean)):
        variance[j] -= mean[j] * mean[j]


@fast_kernel
def moments(x: Array) -> Array:
    """The local mean and variance of the clean image."""
    height, width = _filtered_shape(x)
    out = np.empty((2, height, width), np.float32)
    down = np.empty((3, x.shape[1]), np.float32)
    for i in range(height):
        _row_moments(x, i, down, out[0, i], out[1, i])
    return out


@fast_kernel
def compare(x: Array, y: Array, x_moments: Array, scale: int, with_luminance: bool) -> Array:
    """One scale's term for each channel: contrast and structure, and luminance if asked.

    With empty `x_moments`, each row's are found on the way, and never leave the cache.
    """
    height, width = _filtered_shape(x)
    are_known = x_moments.size > 0
    rows = x_moments if are_known else np.empty((2, 1, width), np.float32)
    down = np.empty((3, x.shape[1]), np.float32)
    mean_y, square, cross = np.empty(width, np.float32), np.empty(width, np.float32), np.empty(width, np.float32)
    totals = np.zeros(width, np.float32)
    two = np.float32(2)
    # A halved image holds sums, not means, so the constants grow with its range.
    c1, c2 = np.float32(C1 * 16.0**scale), np.float32(C2 * 16.0**scale)
    for i in range(height):
        mean_x, variance_x = rows[0, i * are_known], rows[1, i * are_known]
        if not are_known:
            _row_moments(x, i, down, mean_x, variance_x)
        _filter_down(x, y, i, down[0], down[1], down[2])
        _filter_along(down[0], mean_y)
        _filter_along(down[1], square)
        _filter_along(down[2], cross)
        for j in range(width):
            mx, my = mean_x[j], mean_y[j]
            term = (two * (cross[j] - mx * my) + c2) / (variance_x[j] + (square[j] - my * my) + c2)
            if with_luminance:
                term *= (two * mx * my + c1) / (mx * mx + my * my + c1)
            totals[j] += term
    channels = np.zeros(3)
    for j in range(width):
        channels[j % 3] += totals[j]
    return channels / (height * width // 3)


@fast_kernel
def halve(rows: Array) -> Array:
    """2 x 2 sums, which stay exact in 16 bits for four halvings.

    An odd side gains a leading line of zeros, as torch's padded pooling gives it.
    """
    height, width = rows.shape
    odd_rows, odd_values = height % 2, 3 * (width // 3 % 2)
    out = np.empty(((height + odd_rows) // 2, (width + odd_values) // 2), np.uint16)
    padded, zeros = np.zeros(width + odd_values, np.uint16), np.zeros(width, rows.dtype)
    sums = padded[odd_values:]
    for i in range(len(out)):
        top = 2 * i - odd_rows
        upper, lower, line = rows[top] if top >= 0 else zeros, rows[top + 1], out[i]
        for j in range(width):
            sums[j] = upper[j] + lower[j]
        for j in range(len(line) // 3):
            for channel in range(3):
                line[3 * j + channel] = padded[6 * j + channel] + padded[6 * j + 3 + channel]
    return out
