"""The pages: signing in, the list of campaigns, and a campaign."""

import asyncio
import re
from typing import Annotated

from fastapi import Header, Request, Response
from fastapi.responses import RedirectResponse

from fewruns.errors import NotFound, Unauthorized
from fewruns.schemas.campaigns import CampaignStatus
from fewruns.server.campaigns import lifecycle
from fewruns.server.campaigns.ledger import Ledger
from fewruns.server.dashboard import activity, rendering
from fewruns.server.dashboard.findings import Findings, Job, clock, is_rested, output_named
from fewruns.server.dashboard.rendering import page
from fewruns.server.dashboard.sessions import Visiting
from fewruns_storage.fits import Fit

router = rendering.new_page_router()
_FIRST_DRAWING_SECONDS = 2


@router.get("/")
async def campaigns_page(request: Request, visitor: Visiting) -> Response:
    found = await lifecycle.visible(visitor.backend, visitor.caller, archived=True)
    found.sort(key=lambda it: (it.state == "archived", -it.created_at.timestamp()))
    return page(request, "campaigns.html", campaigns=found)


@router.get("/campaigns/{name}")
async def campaign_page(
    request: Request,
    visitor: Visiting,
    name: str,
    output: str | None = None,
    fewruns_shown: Annotated[str | None, Header()] = None,
    fewruns_eager: Annotated[bool, Header()] = False,
) -> Response:
    """It opens with the last drawing. An open page asks again, naming the one that it shows, which is then left out."""

    def look(ledger: Ledger) -> tuple[CampaignStatus, activity.Activity, Job, Fit | None, int]:
        job = Job("findings", (output_named(ledger.spec, output).name,))
        return ledger.status(), activity.look(ledger), job, job.last(ledger), clock(ledger)

    call, opening = visitor.call(name), fewruns_shown is None
    status, going_on, job, fit, needed = await call.read(look)
    behind, failure = not fit or fit.revision < needed, None
    if behind and (not fit or opening or fewruns_eager or status.state != "running" or is_rested(fit)):
        drawing = job.start(call)
        if not fit and (await asyncio.wait([drawing], timeout=_FIRST_DRAWING_SECONDS))[0]:
            # A fit that fails must not take the runs and the forms off the page.
            fit = None if (failure := drawing.exception()) else drawing.result()
            behind = not fit or fit.revision < needed
    edition = f"{status.uid}-{fit.revision if fit else bool(failure)}-{status.state}"
    return page(
        request,
        "campaign.html",
        status=status,
        activity=going_on,
        output=job.arguments[0],
        behind=behind,
        failure=failure,
        edition=edition,
        unchanged=edition == fewruns_shown,
        findings=Findings.read(fit, status) if fit and edition != fewruns_shown else None,
        may_enter=visitor.caller.may("worker", name) and status.state != "archived",
    )


@router.get("/sign-in")
async def sign_in_page(request: Request, next: str = "/") -> Response:
    return page(request, "sign_in.html", next=_our_page(next), error=None)


@router.post("/sign-in")
async def sign_in(request: Request) -> Response:
    async with request.form(max_files=0, max_fields=5) as form:
        token, destination = str(form.get("token", "")).strip(), _our_page(str(form.get("next")))
    response = RedirectResponse(destination, 303)
    try:
        await request.app.state.sessions.open(token, request, response)
    except Unauthorized:
        return page(request, "sign_in.html", 401, next=destination, error="That token is unknown, or has been revoked.")
    return response


@router.post("/sign-out")
async def sign_out(request: Request, visitor: Visiting) -> Response:
    async with request.form(max_files=0, max_fields=5) as form:
        visitor.check_seal(form.get("seal"))
    response = RedirectResponse("/sign-in", 303)
    request.app.state.sessions.close(response)
    return response


@router.get("/static/{file}")
async def static_file(file: str) -> Response:
    if file not in rendering.ASSETS:
        raise NotFound("there is no such file")
    # Pages name it with a hash of its content.
    headers = {"Cache-Control": "max-age=31536000, immutable"}
    return Response(rendering.asset(file), headers=headers, media_type=rendering.ASSETS[file])


def _our_page(path: str) -> str:
    return path if re.fullmatch(r"/campaigns/[A-Za-z0-9][A-Za-z0-9._-]*", path) else "/"
