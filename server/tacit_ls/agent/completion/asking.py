"""Reading a model's reply for only as long as it can change the completion."""

from contextlib import aclosing

from tacit_ls.agent.completion.site import Site
from tacit_ls.agent.completion.trimming import Ending, trim
from tacit_ls.model.families import Family
from tacit_ls.model.filling import Filler, Gap
from tacit_ls.model.messages import Model, Reply
from tacit_ls.privacy.mask import Mask


async def ask_for(
    filler: Filler, model: Model, family: Family, gap: Gap, site: Site, mask: Mask
) -> str:
    """Returning hangs up, which stops the model."""
    reply, lines = Reply("", None), 0
    async with aclosing(filler.fill(model, family, gap)) as replies:
        async for reply in replies:
            code, has_ended = family.read(reply.text)
            if has_ended or reply.finish:
                break
            if code.count("\n") > lines:
                text = trim(site, mask.restore(code), "streaming")
                if text is not None:
                    return text
            lines = code.count("\n")
    code, has_ended = family.read(reply.text)
    ending: Ending = "whole" if has_ended or reply.is_whole else "cut"
    return trim(site, mask.restore(code), ending) or ""
