"""An SMTP server on loopback that demands STARTTLS and a password.

Run it with the Python that test-smtp.sh names. It writes ca.pem and a numbered file for
each message into the folder, prints its port, and ends when its input is closed.
"""

import argparse
import asyncio
import json
import logging
import ssl
import sys
from dataclasses import dataclass
from pathlib import Path

import trustme
from aiosmtpd.smtp import SMTP, AuthResult, Envelope, LoginPassword, Session


@dataclass
class Mailbox:
    folder: Path
    count: int = 0

    async def handle_DATA(self, _: SMTP, __: Session, envelope: Envelope) -> str:
        message = {
            "from": envelope.mail_from,
            "to": envelope.rcpt_tos,
            "raw": list(envelope.original_content or b""),
        }
        # Renamed into place, so a reader never sees half a message.
        draft = self.folder / "draft"
        draft.write_text(json.dumps(message))
        draft.rename(self.folder / f"{self.count}.json")
        self.count += 1
        return f"250 queued as {self.count}"


async def serve(folder: Path, login: LoginPassword) -> None:
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("localhost", "127.0.0.1").configure_cert(tls)
    mailbox = Mailbox(folder)

    def authenticate(*arguments: object) -> AuthResult:
        return AuthResult(success=arguments[-1] == login, handled=False)

    def connection() -> SMTP:
        return SMTP(
            mailbox,
            hostname="localhost",
            enable_SMTPUTF8=True,
            tls_context=tls,
            require_starttls=True,
            auth_required=True,
            authenticator=authenticate,
        )

    server = await asyncio.get_running_loop().create_server(connection, "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("user")
    parser.add_argument("password")
    options = parser.parse_args()
    # Tests break handshakes on purpose, and each would print a traceback.
    logging.disable()
    login = LoginPassword(options.user.encode(), options.password.encode())
    asyncio.run(serve(options.folder, login))


if __name__ == "__main__":
    main()
