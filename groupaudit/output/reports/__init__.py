"""The formats. Each module that `FORMATS` names has what `output.result.Renderer` asks for."""
