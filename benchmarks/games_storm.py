"""The games in Storm: a PRISM file is parsed, built and checked for the chance of winning."""

from typing import Any

import stormpy
from games import RUIN, SQUARE, Game

PRECISION = "1/1000000000"
"""Relative, and proven by Storm's sound iteration."""
DIRECT = (RUIN, SQUARE)
"""Each is one big cycle, on which sparse LU is the quickest of Storm's methods. Its default is, on the others."""


def environment(game: Game, model: Any) -> Any:
    """Storm's default is exact or sound, as the model is, and solves one group of states at a time."""
    chosen = stormpy.environments.default(model)
    chosen.solver().native().precision = stormpy.Rational(PRECISION)
    if game in DIRECT:
        # Eigen's sound method and its exact method are both sparse LU.
        chosen.solver().set_linear_equation_solver_type(stormpy.environments.EquationSolverType.EIGEN)
    return chosen


def chance_of_winning(game: Game, exact: bool) -> Any:
    program = stormpy.parse_prism_program(game.file("prism"))
    question = stormpy.parse_property('P=? [F "won"]', program)
    model = stormpy.build_model[stormpy.Rational if exact else float](program, question)
    result = stormpy.model_checking(model, question, only_initial_states=True, environment=environment(game, model))
    return result.get_value(model.initial_states[0])
