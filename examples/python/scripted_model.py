"""A model that follows a script, so that the example runs with no key."""

import asyncio
import json
from collections.abc import AsyncIterator

from pydantic_ai.messages import ModelMessage, ToolReturnPart, UserPromptPart
from pydantic_ai.models.function import AgentInfo, DeltaToolCall, DeltaToolCalls, FunctionModel

LIST = json.dumps({"title": "A weekend in the hills", "items": ["Boots", "Map", "Raincoat", "Thermos"]})


async def play(messages: list[ModelMessage], _: AgentInfo) -> AsyncIterator[str | DeltaToolCalls]:
    latest = messages[-1].parts
    said = [str(part.content) for part in latest if isinstance(part, UserPromptPart)]
    if not said:
        yield "Here is your list. Tick what you have packed, then ask me what I know."
    elif "list" in said[-1].lower():
        yield {0: DeltaToolCall(name="show_list")}
        for start in range(0, len(LIST), 4):
            await asyncio.sleep(0.08)
            yield {0: DeltaToolCall(json_args=LIST[start : start + 4])}
    else:
        parts = [part for message in messages for part in message.parts]
        results = [part.model_response_str() for part in parts if isinstance(part, ToolReturnPart)]
        told = [str(part.content) for part in parts if isinstance(part, UserPromptPart)]
        yield "I follow a script. This is what I was told:\n" + "\n".join([*results, *told])


scripted_model = FunctionModel(stream_function=play)
