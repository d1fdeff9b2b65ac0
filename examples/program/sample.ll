; A parser that recurses, with the counts of one run. Only main's entries were measured.

define i32 @main(i1 %c) !prof !0 {
entry:
  br label %line
line:
  call void @parse(i1 %c)
  br i1 %c, label %line, label %done, !prof !1
done:
  br i1 %c, label %failed, label %exit, !prof !4
failed:
  call void @complain()
  br label %exit
exit:
  ret i32 0
}

define internal void @parse(i1 %c) {
entry:
  br label %next
next:
  call void @term(i1 %c)
  br i1 %c, label %next, label %exit, !prof !2
exit:
  ret void
}

define internal void @term(i1 %c) {
entry:
  br i1 %c, label %nested, label %exit, !prof !3
nested:
  call void @parse(i1 %c)
  br label %exit
exit:
  ret void
}

define internal void @complain() {
  ret void
}

define void @on_signal() {
  ret void
}

!0 = !{!"function_entry_count", i64 1}
!1 = !{!"branch_weights", i32 999, i32 1}
!2 = !{!"branch_weights", i32 18000, i32 2000}
!3 = !{!"branch_weights", i32 1000, i32 19000}
!4 = !{!"branch_weights", i32 0, i32 1}
