#!/usr/bin/env python3
"""Trains the estimator's branch and trip count models, and writes model_weights.hpp.

The models are trained through the estimator's own flow computation, on smooth versions of the six
measures and on the likelihood of the measured branches. See ../README.md for the commands.
"""

# PyTorch and NumPy need not be installed where types are checked.
# mypy: disable-error-code="import, misc, no-any-return, no-untyped-call"

import argparse
import ctypes
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import torch
from torch import Tensor

HIDDEN_SIZE = 16
# The trip count model's weights are stored in units of 1/SCORE_UNIT, as in model.hpp. Those of the
# branch model are finer, because a score accumulates the rounding errors of many of them.
SCORE_UNIT = 32
BRANCH_WEIGHT_UNIT = 128
MIN_LOG_FREQUENCY = -10.0
MEASURES = ["miss", "log error", "weighted log error", "overlap", "rank", "weighted rank"]


@dataclass(frozen=True)
class Settings:
    step_count: int = 1200
    batch_size: int = 64
    learning_rate: float = 0.01
    weight_decay: float = 1.5
    # Penalises the squares of the trip count model's weights.
    loop_penalty: float = 0.002
    feature_dropout: float = 0.15
    # The measures weigh a function by the 0.5th power of its executions. Less overfits less.
    execution_exponent: float = 0.25
    miss_weight: float = 2.0
    log_error_weight: float = 0.25
    weighted_log_error_weight: float = 0.35
    overlap_weight: float = 2.0
    rank_weight: float = 2.0
    weighted_rank_weight: float = 1.5
    likelihood_weight: float = 0.6


# Without hints, code that never runs is harder to recognise, so the log error needs more weight.
SHAPE_SETTINGS = Settings(log_error_weight=0.42)


@dataclass
class Function:
    library_index: int
    block_counts: npt.NDArray[np.float32]
    edge_counts: npt.NDArray[np.float32]
    edge_sources: npt.NDArray[np.int32]
    edge_features: npt.NDArray[np.uint8]
    loop_features: npt.NDArray[np.float32]
    # Its shares of the plain and of the execution-weighted mean over its program.
    plain_share: float = 0
    weighted_share: float = 0


def get_address(array: npt.NDArray[Any] | Tensor) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.data_ptr() if isinstance(array, Tensor) else array.ctypes.data)


class Estimator:
    """The interface to differentiable_estimator.cpp."""

    def __init__(self, library_path: Path) -> None:
        self.library = ctypes.CDLL(str(library_path.resolve()))
        self.function_count = 0

    def load_program(self, path: Path, uses_hints: bool) -> list[Function]:
        first_index = self.function_count
        self.function_count = self.library.load_functions(bytes(path), uses_hints)
        if self.function_count == first_index:
            raise ValueError(f"{path} contains no samples")
        return [self.read_function(index) for index in range(first_index, self.function_count)]

    def read_function(self, index: int) -> Function:
        sizes = np.zeros(5, np.int32)
        handle = ctypes.c_size_t(index)
        self.library.get_sizes(handle, get_address(sizes))
        block_count, edge_count, loop_count, edge_row_count, loop_row_count = sizes
        function = Function(
            index,
            np.zeros(block_count, np.float32),
            np.zeros(edge_count, np.float32),
            np.zeros(edge_count, np.int32),
            np.zeros((edge_count, edge_row_count), np.uint8),
            np.zeros((loop_count, loop_row_count), np.float32),
        )
        self.library.get_counts(
            handle,
            get_address(function.block_counts),
            get_address(function.edge_counts),
            get_address(function.edge_sources),
        )
        self.library.get_features(
            handle, get_address(function.edge_features), get_address(function.loop_features)
        )
        return function


def concatenate(arrays: list[npt.NDArray[Any]]) -> Tensor:
    return torch.from_numpy(np.concatenate(arrays))


class Batch:
    """The concatenated arrays of some functions."""

    def __init__(self, functions: list[Function]) -> None:
        self.size = len(functions)
        self.indices = np.array([f.library_index for f in functions], np.int32)
        self.block_totals = torch.tensor([len(f.block_counts) for f in functions])
        self.first_blocks = self.block_totals.cumsum(0) - self.block_totals
        self.block_owners = torch.repeat_interleave(self.block_totals)
        self.edge_owners = torch.repeat_interleave(
            torch.tensor([len(f.edge_counts) for f in functions])
        )
        self.block_counts = concatenate([f.block_counts for f in functions])
        self.edge_counts = concatenate([f.edge_counts for f in functions])
        self.edge_sources = concatenate([f.edge_sources for f in functions]).long()
        self.edge_sources += self.first_blocks[self.edge_owners]
        self.edge_features = concatenate([f.edge_features for f in functions])
        self.loop_features = concatenate([f.loop_features for f in functions])

    def sum_blocks(self, values: Tensor) -> Tensor:
        return torch.zeros(self.size).index_add(0, self.block_owners, values)

    def sum_edges(self, values: Tensor) -> Tensor:
        return torch.zeros(self.size).index_add(0, self.edge_owners, values)

    def sort_blocks(self, values: Tensor) -> Tensor:
        """Sorts the values of each function in descending order."""
        return values[torch.from_numpy(np.lexsort((-values.numpy(), self.block_owners.numpy())))]


class Propagation(torch.autograd.Function):
    """Maps the scores of edges and loops to the logarithms of frequencies and probabilities."""

    @staticmethod
    def forward(
        context: Any, edge_scores: Tensor, loop_scores: Tensor, batch: Batch, estimator: Estimator
    ) -> tuple[Tensor, Tensor]:
        context.estimator = estimator
        context.input_sizes = len(edge_scores), len(loop_scores)
        outputs = torch.empty(len(batch.block_counts)), torch.empty(len(edge_scores))
        estimator.library.evaluate_batch(
            get_address(batch.indices),
            ctypes.c_size_t(batch.size),
            *map(get_address, (edge_scores, loop_scores, *outputs)),
        )
        return outputs

    @staticmethod
    def backward(context: Any, *output_gradients: Tensor) -> tuple[Tensor | None, ...]:
        arrays = [gradient.contiguous() for gradient in output_gradients]
        arrays += [torch.empty(size) for size in context.input_sizes]
        context.estimator.library.backpropagate_batch(*map(get_address, arrays))
        return arrays[2], arrays[3], None, None


class Model(torch.nn.Module):
    """The floating-point counterpart of model.hpp."""

    def __init__(self, example: Function) -> None:
        super().__init__()
        row_count = example.edge_features.shape[1]
        self.branch_rows = torch.nn.Parameter(0.1 * torch.randn(row_count, HIDDEN_SIZE))
        self.branch_output = torch.nn.Parameter(0.4 * (-1.0) ** torch.arange(HIDDEN_SIZE))
        self.loop_rows = torch.nn.Parameter(torch.zeros(example.loop_features.shape[1]))

    def forward(self, batch: Batch, dropout: float) -> tuple[Tensor, Tensor]:
        rows = self.branch_rows * torch.dropout(torch.ones(len(self.branch_rows), 1), dropout, True)
        hidden = torch.relu(batch.edge_features.float() @ rows)
        return hidden @ self.branch_output, batch.loop_features @ self.loop_rows


def compute_measures(
    batch: Batch, log_frequencies: Tensor, log_probabilities: Tensor, temperature: float
) -> dict[str, Tensor]:
    """Returns each measure by function. They are exact in the limit of `temperature` 0."""
    owners, counts = batch.block_owners, batch.block_counts
    shares = counts / batch.sum_blocks(counts)[owners]
    truth = (counts / counts[batch.first_blocks][owners]).log2().clamp(min=MIN_LOG_FREQUENCY)
    errors = (log_frequencies.clamp(min=MIN_LOG_FREQUENCY) - truth).abs()
    frequencies = log_frequencies.clamp(max=80).exp2()
    predicted_shares = frequencies / batch.sum_blocks(frequencies)[owners]

    selected_totals = batch.block_totals // 5
    ranking = batch.sort_blocks(log_frequencies.detach())
    boundary = batch.first_blocks + selected_totals
    threshold = (ranking[boundary - 1] + ranking[boundary]) / 2
    margins = (log_frequencies - threshold[owners]) / temperature
    # The threshold moves so that the number of selected blocks stays constant. This adds zero to
    # the margins, but gives them that derivative.
    slopes = (torch.sigmoid(margins) * torch.sigmoid(-margins)).detach()
    shift = batch.sum_blocks(slopes * (margins - margins.detach()))
    selected = torch.sigmoid(margins - (shift / (batch.sum_blocks(slopes) + 1e-9))[owners])
    is_in_top = torch.arange(len(counts)) < boundary[owners]
    rank = batch.sum_blocks(selected * shares) * selected_totals / batch.sum_blocks(selected)

    successor_counts = torch.bincount(batch.edge_sources)[batch.edge_sources]
    two_way_counts = batch.edge_counts * (successor_counts == 2)
    # An edge's count is a miss if the logarithm of its probability is below -1.
    is_missed = torch.sigmoid(-2 * (log_probabilities + 1) / temperature)
    # The likelihood weighs each branch that ran equally.
    taken = batch.edge_counts / counts[batch.edge_sources].clamp(min=1) * (successor_counts > 1)
    return {
        "miss": batch.sum_edges(two_way_counts * is_missed)
        / batch.sum_edges(two_way_counts).clamp(min=1),
        "log error": batch.sum_blocks(errors) / batch.block_totals,
        "weighted log error": batch.sum_blocks(errors * shares),
        "overlap": batch.sum_blocks(torch.minimum(predicted_shares, shares)),
        "rank": rank / batch.sum_blocks(batch.sort_blocks(shares) * is_in_top),
        "cross entropy": -batch.sum_edges(taken * log_probabilities.clamp(min=-20))
        / batch.sum_edges(taken).clamp(min=1),
    }


def assign_shares(program: list[Function], exponent: float) -> None:
    weights = np.array([float(f.block_counts.sum()) ** exponent for f in program])
    for function, weight in zip(program, weights / weights.sum(), strict=True):
        function.plain_share, function.weighted_share = 1 / len(program), weight


def train_model(estimator: Estimator, programs: list[list[Function]], settings: Settings) -> Model:
    torch.manual_seed(1)
    rng = np.random.default_rng(1)
    functions = []
    shares = []
    for program in programs:
        assign_shares(program, settings.execution_exponent)
        functions += program
        # A program with few functions is a noisier sample, so it counts less.
        scale = len(program) ** 0.5
        shares += [(scale * f.plain_share, scale * f.weighted_share) for f in program]
    share_matrix = np.array(shares) / np.sum(shares, axis=0)
    sampling = share_matrix.mean(axis=1)
    importance = torch.from_numpy(share_matrix / sampling[:, None]).float()

    model = Model(functions[0])
    optimizer = torch.optim.AdamW(
        [
            {"params": [model.branch_rows], "weight_decay": settings.weight_decay},
            {"params": [model.branch_output, model.loop_rows], "weight_decay": 0},
        ],
        lr=settings.learning_rate,
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, settings.step_count)
    for _ in range(settings.step_count):
        chosen = rng.choice(len(functions), settings.batch_size, p=sampling)
        batch = Batch([functions[index] for index in chosen])
        outputs = Propagation.apply(*model(batch, settings.feature_dropout), batch, estimator)
        measures = compute_measures(batch, outputs[0], outputs[1], temperature=0.5)
        plain_loss = (
            settings.log_error_weight * measures["log error"]
            - settings.rank_weight * measures["rank"]
            + settings.likelihood_weight * measures["cross entropy"]
        )
        weighted_loss = (
            settings.miss_weight * measures["miss"]
            + settings.weighted_log_error_weight * measures["weighted log error"]
            - settings.overlap_weight * measures["overlap"]
            - settings.weighted_rank_weight * measures["rank"]
        )
        loss = (importance[chosen, 0] * plain_loss + importance[chosen, 1] * weighted_loss).mean()
        optimizer.zero_grad()
        (loss + settings.loop_penalty * model.loop_rows.square().sum()).backward()
        optimizer.step()
        schedule.step()
    return model


@torch.no_grad()
def describe_scores(estimator: Estimator, model: Model, programs: list[list[Function]]) -> str:
    rows = []
    for program in programs:
        assign_shares(program, 0.5)
        batch = Batch(program)
        outputs = Propagation.apply(*model(batch, 0), batch, estimator)
        measures = compute_measures(batch, outputs[0], outputs[1], temperature=1e-3)
        measures["weighted rank"] = measures["rank"]
        weights = torch.tensor([f.weighted_share for f in program]).float()
        rows.append(
            [
                measures[name].mean() if name in ("log error", "rank") else measures[name] @ weights
                for name in MEASURES
            ]
        )
    means = np.mean(rows, axis=0)
    return ", ".join(f"{name} {mean:.3f}" for name, mean in zip(MEASURES, means, strict=True))


def format_weights(prefix: str, model: Model) -> str:
    def quantize(weights: Tensor, unit: int = BRANCH_WEIGHT_UNIT) -> list[str]:
        return [str(value) for value in (weights * unit).round().int().tolist()]

    def format_vector(name: str, values: list[str]) -> str:
        body = textwrap.fill(", ".join(values), 96)
        return f"inline constexpr std::int16_t {prefix}_{name}[] = {{\n{body}}};\n"

    rows = "".join(f"{{{','.join(quantize(row))}}},\n" for row in model.branch_rows)
    return (
        f"inline constexpr std::int16_t {prefix}_branch_rows[][hidden_size] = {{\n{rows}}};\n"
        + format_vector("branch_output", quantize(model.branch_output))
        + format_vector("loop_rows", quantize(model.loop_rows, SCORE_UNIT))
    )


HEADER_TEMPLATE = """\
// The weights of the learned models. benchmarks/estimate/training/train.py generates this file.
#pragma once

#include <cstdint>

#include "../support/config.hpp"

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail::model_weights {{

inline constexpr unsigned hidden_size = {hidden_size};
inline constexpr std::int32_t output_divisor = {output_divisor};

// clang-format off
{arrays}// clang-format on

}}  // namespace detail::model_weights
BLOCKFREQ_END_NAMESPACE
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="the built differentiable_estimator library")
    parser.add_argument("samples", type=Path, nargs="+", help="the training programs")
    parser.add_argument("--validate", type=Path, nargs="*", default=[], help="programs to score")
    parser.add_argument("--output", type=Path, help="the header to write")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    estimator = Estimator(arguments.library)
    arrays = []
    for prefix, uses_hints in ("shape", False), ("full", True):
        programs = [estimator.load_program(path, uses_hints) for path in arguments.samples]
        model = train_model(estimator, programs, Settings() if uses_hints else SHAPE_SETTINGS)
        print(f"{prefix}, training: {describe_scores(estimator, model, programs)}")
        if programs := [estimator.load_program(path, uses_hints) for path in arguments.validate]:
            print(f"{prefix}, validation: {describe_scores(estimator, model, programs)}")
        arrays.append(format_weights(prefix, model))
    if arguments.output:
        arguments.output.write_text(
            HEADER_TEMPLATE.format(
                hidden_size=HIDDEN_SIZE,
                output_divisor=BRANCH_WEIGHT_UNIT**2 // SCORE_UNIT,
                arrays="\n".join(arrays),
            )
        )


if __name__ == "__main__":
    main()
