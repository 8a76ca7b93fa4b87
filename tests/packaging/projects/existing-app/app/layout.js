import Link from "next/link";
import "./style.css";

export default function Layout({ children }) {
  return (
    <html lang="en">
      <body>
        <nav>
          {["one", "two"].map((id) => (
            <Link key={id} id={`to-${id}`} href={`/chat/${id}`}>
              Chat {id}
            </Link>
          ))}
        </nav>
        {children}
      </body>
    </html>
  );
}
