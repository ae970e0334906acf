"""A visitor without a browser. It speaks Streamlit's WebSocket protocol, and draws nothing."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Element_pb2 import Element
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import ClientConnection, connect

_LONGEST_WAIT_S = 300


class LightVisitor:
    """It keeps no message cache, so the server sends it more than it would send a browser."""

    def __init__(self, connection: ClientConnection) -> None:
        self._connection = connection
        self._states: dict[str, WidgetState] = {}
        self.elements: list[Element] = []

    def run(self) -> None:
        """Asks for a run of the first page, and reads all of its answer."""
        request = BackMsg()
        request.rerun_script.SetInParent()
        request.rerun_script.widget_states.widgets.extend(self._states.values())
        self._connection.send(request.SerializeToString())
        self.elements = []
        while True:
            message = ForwardMsg.FromString(self._connection.recv(_LONGEST_WAIT_S, decode=False))
            if message.WhichOneof("type") == "script_finished":
                return
            if message.delta.HasField("new_element"):
                self.elements.append(element := message.delta.new_element)
                if element.alert.format == Alert.ERROR:
                    raise RuntimeError(element.alert.body)

    def screen(self, drug: str) -> None:
        self._change("Drug", WidgetState(string_value=drug))

    def choose(self, label: str, *options: str) -> None:
        """For pills and segmented controls."""
        state = WidgetState()
        state.string_array_value.data.extend(options)
        self._change(label, state)

    def mentions(self, texts: Iterable[str]) -> list[str]:
        """Those that occur anywhere in the last answer, its tables included."""
        sent = b"".join(element.SerializeToString() for element in self.elements)
        return [text for text in texts if text.encode() in sent]

    def _change(self, label: str, state: WidgetState) -> None:
        widgets = (getattr(element, str(element.WhichOneof("type"))) for element in self.elements)
        state.id = next(widget.id for widget in widgets if getattr(widget, "label", "") == label)
        self._states[label] = state
        self.run()


@contextmanager
def light_visitor(url: str) -> Iterator[LightVisitor]:
    address = url.replace("http", "ws", 1) + "/_stcore/stream"
    with connect(address, max_size=None, compression=None, proxy=None, open_timeout=None) as connection:
        yield LightVisitor(connection)
