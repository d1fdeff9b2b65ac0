; Functions that are awkward to name, and to skip.
declare void @declared()

define void @plain(i1 %again) !prof !{!"function_entry_count", i64 7} {
entry:
  br label %"the \22loop\22"
"the \22loop\22":
  br i1 %again, label %"the \22loop\22", label %done, !prof !{!"branch_weights", i32 3, i32 1}
done:
  ret void
dead:
  br label %done
}

define i32 @0(i32 %0) {
  %2 = icmp eq i32 %0, %0
  call void @declared()
  br i1 %2, label %3, label %5
3:
  %4 = add i32 %0, 1
  br label %5
5:
  ret i32 0
}

define void @unoptimized() noinline optnone {
entry:
  br label %spin
spin:
  br label %spin
}

define void @"../up #1\0A\22\FF"() {
  ret void
}

define void @PLAIN() {
  ret void
}
