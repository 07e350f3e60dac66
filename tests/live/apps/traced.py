"""Sets OpenTelemetry up on import, as a user's code would. Spans go to the file that `SPANS` names."""

import os

from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, ConsoleSpanExporter

provider = TracerProvider()
spans = open(os.environ["SPANS"], "a")  # noqa: SIM115
exporter = ConsoleSpanExporter(out=spans, formatter=lambda span: span.to_json(None) + "\n")
provider.add_span_processor(BatchSpanProcessor(exporter, schedule_delay_millis=50))
trace.set_tracer_provider(provider)


def work():
    with trace.get_tracer("shop").start_as_current_span("query"):
        return {}


def fail():
    raise ValueError("no")
