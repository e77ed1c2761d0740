"""The arithmetic of the realizer's network. Each row is computed alone, so no result depends on its batch.

The kernels check no bounds: `network.py` checks the shapes of the weights when it loads them.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from hrg.arrays import Floats, Ints
from hrg.jit import dot_kernel, kernel, vector_kernel
from scorers.realizer.files import HEADS, RELATION

Bytes = NDArray[np.int8]

ROWS, COLUMNS = 4, 16
"""The size of a tile of a product. Its sums fill half of AVX2's registers."""
_LEVELS = np.float32(2047)
"""The largest activation as an integer. A sum of 8,000 products with int8 weights then fits 32 bits."""
_EPSILON = 1e-5
"""That of torch's `LayerNorm`."""
_NEGLIGIBLE = np.float32(10)
"""A softmax leaves out the terms that score this far below the best."""
EXCLUDED = -1e4
"""The score of a word whose node has been said."""


@intrinsic  # type: ignore[untyped-decorator]
def _multiply_tile(_typing: Any, rows: Any, weights: Any, sums: Any, row: Any, block: Any) -> Any:
    """Set `sums` to the product of `ROWS` int16 rows and one block of `COLUMNS` packed int8 columns.

    Neighbouring products are added in pairs, which LLVM makes one instruction. Plain loops run at a third of the speed.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        number, word = cgutils.intp_t, ir.IntType(32)
        total, wide = ir.VectorType(word, COLUMNS), ir.VectorType(word, 2 * COLUMNS)
        arrays = [context.make_array(signature.args[n])(context, builder, arguments[n]) for n in range(3)]

        def pointer(which: int, kind: Any, *place: Any) -> Any:
            address = cgutils.get_item_pointer(context, builder, signature.args[which], arrays[which], place)
            return builder.bitcast(address, kind.as_pointer())

        sums = [cgutils.alloca_once_value(builder, total(None)) for _ in range(ROWS)]
        with cgutils.for_range(builder, builder.extract_value(arrays[1].shape, 1)) as loop:
            place = pointer(1, ir.VectorType(ir.IntType(8), 2 * COLUMNS), arguments[4], loop.index, number(0))
            columns = builder.sext(builder.load(place, align=1), wide)
            for offset, own in enumerate(sums):
                at = builder.add(arguments[3], number(offset)), builder.add(loop.index, loop.index)
                pair = builder.insert_element(total(None), builder.load(pointer(0, word, *at), align=2), number(0))
                pairs = builder.shuffle_vector(pair, pair, total(None))
                spread = builder.sext(builder.bitcast(pairs, ir.VectorType(ir.IntType(16), 2 * COLUMNS)), wide)
                terms = builder.mul(spread, columns)
                halves = [builder.shuffle_vector(terms, terms, total([*range(n, 2 * COLUMNS, 2)])) for n in (0, 1)]
                builder.store(builder.add(builder.load(own), builder.add(*halves)), own)
        for offset, own in enumerate(sums):
            builder.store(builder.load(own), pointer(2, total, number(offset), number(0)), align=4)

    return types.void(rows, weights, sums, types.intp, types.intp), generate


@vector_kernel
def linear(rows: Floats, weights: Bytes, scales: Floats, biases: Floats, result: Floats) -> None:
    """Set `result` to a linear layer's output. `weights` is `[outputs / COLUMNS, inputs / 2, COLUMNS * 2]`."""
    count, inputs = rows.shape
    small, steps = np.zeros((count + ROWS, inputs), np.int16), np.empty(count, np.float32)
    for at in range(count):
        row, bits, largest = rows[at], rows[at].view(np.int32), np.int32(0)
        for column in range(inputs):  # Only the maximum of integers is found in vectors.
            largest = max(largest, np.int32(bits[column] & np.int32(0x7FFFFFFF)))
        steps[at] = np.int32(largest).view(np.float32) / _LEVELS + np.float32(1e-20)
        own, inverse = small[at], np.float32(1) / steps[at]
        for column in range(inputs):
            own[column] = np.int16(np.int32(np.rint(row[column] * inverse)))
    sums = np.empty((ROWS, COLUMNS), np.int32)
    for block in range(len(weights)):
        first = block * COLUMNS
        scale, bias = scales[first:], biases[first:]
        for top in range(0, count, ROWS):
            _multiply_tile(small, weights, sums, top, block)
            for at in range(top, min(top + ROWS, count)):
                step, own_sums, output = steps[at], sums[at - top], result[at, first:]
                for column in range(len(own_sums)):
                    output[column] = np.float32(own_sums[column]) * step * scale[column] + bias[column]


@vector_kernel
def normalise(rows: Floats, gain: Floats, bias: Floats, result: Floats) -> None:
    """Set `result` to the layer normalisation of the rows."""
    for at in range(len(rows)):
        row, output = rows[at], result[at]
        mean = variance = np.float32(0)
        for column in range(len(gain)):
            mean += row[column]
        mean /= np.float32(len(gain))
        for column in range(len(gain)):
            variance += (row[column] - mean) * (row[column] - mean)
        scale = np.float32(1 / np.sqrt(variance / len(gain) + _EPSILON))
        for column in range(len(gain)):
            output[column] = (row[column] - mean) * scale * gain[column] + bias[column]


@vector_kernel
def sum_rows(table: Bytes, scales: Floats, offsets: Ints, members: Ints, result: Floats) -> None:
    """Add to each row of `result` the rows of an int8 table that one bag of a `Ragged` lists."""
    for bag in range(len(result)):
        output = result[bag]
        for place in range(offsets[bag], offsets[bag + 1]):
            row, scale = table[members[place]], scales[members[place]]
            for column in range(len(output)):
                output[column] += np.float32(row[column]) * scale


@dot_kernel
def _dot(one: Floats, other: Floats) -> np.float32:
    total = np.float32(0)
    for column in range(len(one)):
        total += one[column] * other[column]
    return total


@dot_kernel
def _attend_head(query: Floats, keys: Floats, key: int, relations: Floats, shares: Floats, output: Floats) -> None:
    """Attend with one head of one query. Its keys begin in the column `key`, and its values follow them."""
    size = len(query) - RELATION
    of_relations, related, most = query[size:], output[size:], np.float32(-np.inf)
    for slot in range(len(keys)):
        own, relation, total = keys[slot, key:], relations[slot], np.float32(0)
        for column in range(size):
            total += query[column] * own[column]
        for column in range(RELATION):
            total += of_relations[column] * relation[column]
        shares[slot] = total / np.float32(np.sqrt(size))
        most = max(most, shares[slot])
    total = np.float32(0)
    for slot in range(len(keys)):
        shares[slot] = np.exp(shares[slot] - most) if shares[slot] > most - _NEGLIGIBLE else 0
        total += shares[slot]
    for column in range(len(output)):
        output[column] = 0
    for slot in range(len(keys)):
        if shares[slot]:
            share, value, relation = shares[slot] / total, keys[slot, key + size :], relations[slot]
            for column in range(size):
                output[column] += share * value[column]
            for column in range(RELATION):
                related[column] += share * relation[column]


@kernel
def attend(queries: Floats, keys: Floats, relations: Floats, result: Floats) -> None:
    """Set `result` to what `R` queries read of one graph's `N` slots.

    For each head, a row of `queries` and of `result` has a part for the slots and a part for their relations, and a
    row of `keys` has a key and a value. `relations` is `[R, N, RELATION]`.
    """
    shares, part = np.empty(len(keys), np.float32), queries.shape[1] // HEADS
    for at in range(len(queries)):
        for head in range(HEADS):
            query, output = queries[at, head * part : (head + 1) * part], result[at, head * part : (head + 1) * part]
            _attend_head(query, keys, head * (keys.shape[1] // HEADS), relations[at], shares, output)


@vector_kernel
def relate(said: Ints, slots: Ints, distances: Bytes, pairs: Floats, by_age: Floats, result: Floats) -> None:
    """Set `result`, `[R, N, *]`, to the relation of each of `R` prefixes to each slot.

    It joins the slot's relation to the last node said, from `pairs`, with the vectors in `by_age` of the slot's
    `features.ages`. `said` has the prefixes' choices, and `slots` the slot of each choice.
    """
    reaches, oldest = by_age.shape[0], by_age.shape[1] - 2
    for at in range(len(said)):
        order, count = np.empty(said.shape[1] + 1, np.int32), 0
        order[0] = 0
        for place in range(said.shape[1] - 1, -1, -1):
            if slots[said[at, place]]:
                order[count] = slots[said[at, place]]
                count += 1
        for slot in range(len(distances)):
            output, pair, near, age = result[at, slot], pairs[order[0], slot], distances[slot], 0
            for column in range(len(output)):
                output[column] = pair[column]
            for reach in range(reaches - 1, -1, -1):
                while age < count and near[order[age]] > reach:
                    age += 1
                vector = by_age[reach, 1 + min(age, oldest) if age < count else 0]
                for column in range(len(output)):
                    output[column] += vector[column]
            for column in range(len(output)):
                output[column] = max(output[column], np.float32(0))


@vector_kernel
def score_choices(
    states: Floats, relations: Floats, pointers: Floats, choices: Floats, slots: Ints, said: Ints, result: Floats
) -> None:
    """Set `result`, `[R, C]`, to the log-probability of each choice after each prefix.

    A row of `states` has three vectors, which are matched with the choice, its slot, and that slot's relation.
    """
    width, pointed = choices.shape[1], np.empty(len(pointers), np.float32)
    for at in range(len(states)):
        word, node, output = states[at, :width], states[at, width : 2 * width], result[at]
        for slot in range(len(pointers)):
            pointed[slot] = _dot(node, pointers[slot]) + _dot(relations[at, slot], states[at, 2 * width :])
        for place in range(said.shape[1]):
            if slots[said[at, place]]:
                pointed[slots[said[at, place]]] = EXCLUDED
        most = np.float32(-1e30)
        for choice in range(len(choices)):
            own = pointed[slots[choice]]
            output[choice] = own if own == EXCLUDED else (own + _dot(word, choices[choice])) * np.float32(1 / 8)
            most = max(most, output[choice])
        total = np.float32(0)
        for choice in range(len(choices)):
            if output[choice] > most - _NEGLIGIBLE:
                total += np.exp(output[choice] - most)
        most += np.log(total)
        for choice in range(len(choices)):
            output[choice] -= most
