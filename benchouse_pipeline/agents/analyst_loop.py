"""The reference analyst's tool-use loop, whichever API carries it."""

from collections.abc import Sequence

from benchouse_pipeline.agents import analyst
from benchouse_pipeline.agents.analyst_spec import AnalystSpec
from benchouse_pipeline.agents.interface import AgentError, Task
from benchouse_pipeline.agents.model_calls import Call, Ending, Message, Model, Wire
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway import offers
from benchouse_pipeline.gateway.tools import OutOfSteps, Tools

# Turns that use no step, such as a pause or a malformed call, must not go on for ever.
SPARE_TURNS = 8

OWN_ERRORS: dict[Ending, str] = {
    "cut": "the reply was cut off at max_tokens",
    "too_long": "the conversation outgrew the model's context window",
    "declined": "the model declined to go on",
}


class Analyst:
    def __init__(self, spec: AnalystSpec, wire: Wire) -> None:
        self._model, self._wire = Model(spec, wire), wire

    def answer(self, task: Task) -> str:
        tools = task.tools
        request = self._wire.request(analyst.system_prompt(tools), task.text, offers.offered(tools))
        messages: list[Message] = request["messages"]
        said = ""
        for number in range(tools.max_steps + SPARE_TURNS):
            turn = self._model.ask(request, task, first=not number).turn
            said += turn.text
            match self._wire.endings.get(turn.reason):
                case "finished" if turn.calls and turn.message:
                    messages += [turn.message, *self._results(turn.calls, tools)]
                    said = ""
                case "finished":
                    if not said.strip():
                        raise AgentError("the model ended its turn without an answer")
                    return said.strip()
                case "paused":
                    messages += [turn.message] if turn.message else []
                case "void":
                    said = ""
                case None:
                    raise CheckFailed(f"the provider gave the unknown stop reason {str(turn.reason)[:50]!r}")
                case ending:
                    raise AgentError(OWN_ERRORS[ending])
        raise OutOfSteps

    def _results(self, calls: Sequence[Call], tools: Tools) -> list[Message]:
        """The calls run in order, so that the trace is the same each time."""
        if not tools.steps_left:
            raise OutOfSteps
        outputs = [(call, *offers.use_tool(tools, call.name, call.arguments)) for call in calls]
        return self._wire.results(outputs, None if tools.steps_left else offers.NO_STEPS_LEFT)
