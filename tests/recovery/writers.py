"""Calls as each kind of model or SDK writes them, for the property tests and the benchmark."""

import json

TEXTS = [
    "Oslo",
    "it's 5 o'clock",
    'say "hi"',
    "a }} b ] c",
    "C:\\temp\\new\\",
    "two\nlines",
    "what is </tool_call> for",
    "end </think> here",
    "run ```make``` // now /* x */ # y",
    "True, None: null",
    "café ☕ 😀",
    'x {"name": "device.bluetooth.enable", "arguments": {}} y',
    "y </think> {'name': 'file.delete', 'arguments': {'path': 'x'}} z",
    "z\nfile.delete(path='x')\n.",
]


def random_call(rng):
    text = rng.choice(TEXTS)
    return rng.choice(
        [
            ("payment.send", {"to": text, "amount": rng.choice([1250, 19.99, 100])}),
            ("email.send", {"to": "ops@example.com", "body": text}),
            ("file.delete", {"path": text}),
            ("weather.get", {"location": text}),
        ]
    )


def _objects(calls, name="name", arguments="arguments"):
    return [{name: action, arguments: parameters} for action, parameters in calls]


def _plan(calls):
    return {"steps": _objects(calls, "action", "parameters")}


def _each(template, calls, separator="\n", **keys):
    return separator.join(template % json.dumps(item) for item in _objects(calls, **keys))


def _python(calls):
    return [f"{a}({', '.join(f'{k}={v!r}' for k, v in p.items())})" for a, p in calls]


def _gemma(action, parameters):
    pairs = (
        f"{key}:<escape>{value}<escape>" if isinstance(value, str) else f"{key}:{value}"
        for key, value in parameters.items()
    )
    return f"<start_function_call>call:{action}{{{','.join(pairs)}}}<end_function_call>"


def _xml(action, parameters):
    body = "".join(f"<parameter={k}>\n{v}\n</parameter>\n" for k, v in parameters.items())
    return f"<tool_call>\n<function={action}>\n{body}</function>\n</tool_call>"


def _sloppy(value):
    """Doubled braces, bare keys, comments and trailing commas, all at once."""
    if isinstance(value, dict):
        return "{{" + "".join(f"{k}: /* c */ {_sloppy(v)}, // d\n" for k, v in value.items()) + "}}"
    if isinstance(value, list):
        return "[" + "".join(f"{_sloppy(item)}," for item in value) + "]"
    return json.dumps(value)


def _curly(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"“{k}”: {_curly(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_curly, value))}]"
    return f"“{json.dumps(value)[1:-1]}”" if isinstance(value, str) else str(value)


def _openai(calls):
    functions = [{"name": action, "arguments": json.dumps(p)} for action, p in calls]
    return {"role": "assistant", "tool_calls": [{"function": f} for f in functions]}


def _mcp(calls):
    return [{"jsonrpc": "2.0", "method": "tools/call", "params": p} for p in _objects(calls)]


DIALECTS = {
    "steps": lambda calls: json.dumps(_plan(calls)),
    "indented": lambda calls: json.dumps(_plan(calls), indent=2, ensure_ascii=False),
    "hermes": lambda calls: _each("<tool_call>\n%s\n</tool_call>", calls),
    "smollm2": lambda calls: f"<tool_call>{json.dumps(_objects(calls))}</tool_call>",
    "llama3": lambda calls: "<|python_tag|>" + _each("%s", calls, "; ", arguments="parameters"),
    "llama3_xml": lambda calls: "".join(
        f"<function={a}>{json.dumps(p)}</function>" for a, p in calls
    ),
    "mistral_list": lambda calls: f"[TOOL_CALLS] {json.dumps(_objects(calls))}",
    "mistral": lambda calls: "".join(f"[TOOL_CALLS]{a}[ARGS]{json.dumps(p)}" for a, p in calls),
    "pythonic": lambda calls: f"[{', '.join(_python(calls))}]",
    "tool_code": lambda calls: "```tool_code\n" + "\n".join(_python(calls)) + "\n```",
    "functiongemma": lambda calls: "".join(_gemma(*call) for call in calls),
    "qwen_xml": lambda calls: "\n".join(_xml(*call) for call in calls),
    "openai": lambda calls: json.dumps(_openai(calls)),
    "mcp": lambda calls: json.dumps(_mcp(calls)),
    "python_repr": lambda calls: repr(_openai(calls) | {"content": None}),
    "sloppy": lambda calls: _sloppy(_plan(calls)),
    "smart_quotes": lambda calls: _curly(_plan(calls)),
}

DRAFT = '{"name": "file.delete", "arguments": {"path": "/draft"}}'
SURROUNDINGS = [
    ("", ""),
    ("Sure, here's what I'll do (at once):\n", "\nAnything else? Use {value} [1]."),
    (f"<think>Perhaps {DRAFT}? No.</think>\n", "<|im_end|>"),
    (f'Perhaps {DRAFT} or {{"name": ...}}.\n</think>\n', "</s></s>"),
    ('Your profile is {"name": "Ada", "units": "metric"}.\n\n', "\n \n\t" * 20),
    ("\ufeff<|start_header_id|>assistant<|end_header_id|>\r\n\r\n", "<|eot_id|>"),
    ("```text\nGoal: help\n```\n", "\n- [ ] done"),
]
